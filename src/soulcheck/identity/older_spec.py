"""The spec that names an identity, as it was at a commit and under the name that it had then."""

from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from soulcheck.errors import InputError, listed
from soulcheck.files import Map, read_data
from soulcheck.files.warnings import collecting_warnings
from soulcheck.identity.checkout import Checkout
from soulcheck.paths import from_home

_SUFFIXES = (".yaml", ".yml", ".json")
_ALIKE = 0.5
"""Git's own threshold for a rename."""


@dataclass(frozen=True)
class SpecFile:
    """`path` is in the user's tree, and `named` are the paths that the spec lists as its identity."""

    path: Path
    keys: Map
    named: tuple[Path, ...]


def spec_at(checkout: Checkout, path: Path, key: str) -> SpecFile | None:
    """Return the spec that `path` was, if it can be read. Raises InputError if it could have been one of several."""
    if checkout.locate(path).exists():
        return _read(path, checkout.locate(path), key)
    if (now := _read(path, path, key)) is None:
        return None
    read = (_read(each, checkout.locate(each), key) for each in checkout.gone({*_SUFFIXES, path.suffix}))
    gone = [each for each in read if each and each.keys.get("kind") == now.keys.get("kind")]
    listed_now = {each.resolve() for each in now.named}
    likeliest = (
        [each for each in gone if _name_of(each) == _name_of(now)]
        or [each for each in gone if listed_now & {named.resolve() for named in each.named}]
        or [each for each in gone if SequenceMatcher(None, str(each.keys), str(now.keys)).ratio() >= _ALIKE]
    )
    if len({each.named for each in likeliest}) > 1:
        names = listed([each.path.name for each in likeliest])
        raise InputError(f"was one of {names}, which list different files; give it the `name` that it had", file=path)
    return next(iter(likeliest), None)


def _name_of(spec: SpecFile) -> object:
    return spec.keys.get("name", spec.path.stem)


def _read(path: Path, copy: Path, key: str) -> SpecFile | None:
    with suppress(InputError), collecting_warnings():
        if isinstance(keys := read_data(copy), Map):
            names = given if isinstance(given := keys.get(key), list) else [given]
            if names and all(isinstance(name, str) and name and "\0" not in name for name in names):
                return SpecFile(path, keys, tuple(path.parent / from_home(str(name)) for name in names))
    return None
