"""The card: what an agent is told when its identity loaded."""

import hashlib
import shlex
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from soulcheck.identity.pointer import Served, find_pointer, follow
from soulcheck.identity.refusal import Code, Refusal, one_line
from soulcheck.identity.startups import startup_of
from soulcheck.limits import CAUSE_CHARACTERS
from soulcheck.paths import cache_folder
from soulcheck.saving import save

_CUT = "[The identity note is too long for this hook and is cut here. The file named below holds all of it.]"


@dataclass(frozen=True)
class CardRequest:
    """Which identity to load, and for which harness."""

    harness: str
    vault: str | None = None
    soul: str | None = None
    preset: str | None = None

    def command(self, binary: str = "soulcheck") -> str:
        given = {"--harness": self.harness, "--vault": self.vault, "--soul": self.soul, "--preset": self.preset}
        return shlex.join([binary, "bootstrap", *(word for pair in given.items() if pair[1] for word in pair if word)])


def make_card(request: CardRequest, *, hook: bool = False) -> dict[str, object]:
    """Load the vault, save its bundle, and return the card's fields as `--json` prints them. Raises Refusal."""
    startup = startup_of(request.harness)
    pointer = find_pointer(request.vault)
    served = follow(pointer, request.soul, request.preset)
    bundle, file = served.bundle, _save_bundle(served, request)
    # The agent may run the command from another folder.
    again = CardRequest(request.harness, request.vault and str(pointer.vault), request.soul, request.preset)
    source = f"backend {served.backend}, generation {bundle.generation}, validated"
    opening = f"[soulcheck] identity loaded: {bundle.name} for {request.harness} ({source})."
    closing = _closing(served, file, again)
    note = bundle.documents[0].text
    text = f"{opening}\n\n{note}\n\n{closing}"
    cut = hook and not startup.fits(text)
    if cut:
        text = _longest(note, lambda start: f"{opening}\n\n{start}\n\n{_CUT}\n\n{closing}", startup.fits)
    return {
        "text": text,
        "name": bundle.name,
        "harness": request.harness,
        "backend": served.backend,
        "generation": bundle.generation,
        "vault": str(bundle.root),
        "documents": tuple(document.id for document in bundle.documents),
        "absent": bundle.absent,
        "size": bundle.size,
        "digest": bundle.digest,
        "bundle": str(file),
        "cut": cut,
        "cause": served.fault.cause if served.fault else None,
    }


def bundles_folder() -> Path:
    return cache_folder() / "bundles"


def _save_bundle(served: Served, request: CardRequest) -> Path:
    """One file for each choice of vault, soul and preset, so that the cache does not grow with the memory."""
    choice = ascii((str(served.bundle.root), request.soul, request.preset))
    try:
        file = bundles_folder() / f"{hashlib.sha256(choice.encode()).hexdigest()[:16]}.md"
        save(file, served.bundle.text.encode())
    except (OSError, RuntimeError) as error:
        problem = f"the bundle cannot be saved ({error}); set XDG_CACHE_HOME to a folder that can be written"
        raise Refusal(Code.BUNDLE_UNWRITABLE, problem) from None
    return file


def _closing(served: Served, file: Path, again: CardRequest) -> str:
    bundle, count = served.bundle, len(served.bundle.documents)
    lines = [
        f"Bundle: {count} document{'s' * (count != 1)}, {bundle.size} bytes, sha256 {bundle.digest}.",
        f"Before any task, read this one file in full: {file}",
        f"If it is gone, remake it with: {again.command()}",
        f"To read a soul:// id, run: soulcheck read ID --vault {shlex.quote(str(bundle.root))}",
    ]
    if bundle.absent:
        lines.insert(1, f"Optional, and not there: {one_line(', '.join(bundle.absent), CAUSE_CHARACTERS)}")
    if served.fault:
        cause = f"{served.fault.code}: {served.fault}"
        lines.append(f"The replica served this card, and may be out of date. Cause: {cause}")
    return "\n".join(lines)


def _longest(note: str, card: Callable[[str], str], fits: Callable[[str], bool]) -> str:
    """The card with as much of the note as fits, ending at a line if that costs less than half."""
    too_many = bisect_left(range(len(note)), True, key=lambda length: not fits(card(note[:length])))
    start = note[: max(too_many - 1, 0)]
    lines = start.rpartition("\n")[0]
    return card((lines if len(lines) > len(start) // 2 else start).rstrip())
