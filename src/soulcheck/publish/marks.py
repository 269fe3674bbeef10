"""Which of a spec's things are marked public, and the number that stands for each of the others."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

Mark = Literal["public", "private"] | None
SPEC, PROBE, WORDING = "spec", "probe", "wording"
_OUTLIVE_AN_EDIT = ("subject", "judge", "model")


class Thing(NamedTuple):
    """A name that a spec holds, or all that one of its probes says. `probe` is the id of the probe it is part of."""

    what: str
    value: str
    probe: str = ""


Inventory = Sequence[tuple[Thing, Mark]]


class Markable(Protocol):
    """A probe or a scenario."""

    @property
    def public(self) -> bool | None: ...

    @property
    def private(self) -> bool: ...


def mark_of(probe: Markable, *, by_default: bool) -> Mark:
    """`private` wins, and a probe's own `public` comes before its spec's."""
    if probe.private:
        return "private"
    return "public" if (by_default if probe.public is None else probe.public) else None


def things_of_probe(probe: str, wording: str, checks: Iterable[str], mark: Mark) -> Iterator[tuple[Thing, Mark]]:
    yield Thing(PROBE, probe), mark
    yield Thing(WORDING, wording, probe), mark
    yield from ((Thing("check", name, probe), mark) for name in checks)


class Numbers:
    """Numbers things in the order in which they are first met. A digest would let anyone test guesses at a name."""

    def __init__(self) -> None:
        self._seen: dict[Hashable, dict[str, int]] = defaultdict(dict)

    def of(self, thing: Thing) -> int:
        seen = self._seen[thing.what, thing.probe]
        return seen.setdefault(thing.value, len(seen) + 1)


class Marks:
    """The marks of one spec, from what it holds `now` and what it held in each of its `stored` scorings.

    A mark covers a thing as it is now, in every run. An earlier wording is covered only if it was marked itself and
    its probe still is, so no later mark publishes what was edited out.
    """

    def __init__(self, now: Inventory, stored: Iterable[Inventory]) -> None:
        ever = {each for inventory in (now, *stored) for each in inventory}
        self._private = {thing.probe for thing, mark in ever if mark == "private"} - {""}
        self._now = {thing for thing, mark in now if mark == "public"}
        self._ever = {thing for thing, mark in ever if mark == "public"}
        self._listed = {thing for thing, _ in ever}
        self.is_public = any(thing.what == SPEC for thing in self._now)
        """Whether the spec itself is marked."""

    def allow(self, thing: Thing) -> bool:
        if probe := thing.value if thing.what == PROBE else thing.probe:
            return probe not in self._private and Thing(PROBE, probe) in self._now and thing in self._ever
        if thing not in self._listed:  # It came from a result, as a model's version does.
            return self.is_public
        return thing in self._now or (self.is_public and thing.what in _OUTLIVE_AN_EDIT and thing in self._ever)
