"""A round of a bisection: the replies that it asks for together, as the journal holds that decision."""

from collections.abc import Iterator
from itertools import count, takewhile
from typing import Literal, NamedTuple

from pydantic import BaseModel

from soulcheck.kinds.bisect.falls import Fall
from soulcheck.store.evidence import Evidence

Phase = Literal["screen", "search", "second look", "narrow"]


class Version(NamedTuple):
    """A revision by its place, 0 being the good end, perhaps with one section of its edit reverted."""

    place: int
    reverted: str | None = None
    apart: bool = False
    """Whether its replies choose the probes. They would bias the search, and so are kept out of it."""


class Ask(NamedTuple):
    version: Version
    probe: str
    repeat: int


class Round(BaseModel):
    phase: Phase
    asks: list[Ask]
    probes: list[str]
    """The probes that are still in play."""
    falls: dict[str, Fall] = {}
    """What a second look found. The search then starts again, and tells good from bad by these."""


def round_names() -> Iterator[str]:
    return (f"round {number}" for number in count(1))


def rounds_in(evidence: Evidence) -> list[Round]:
    return [Round(**chosen) for chosen in takewhile(bool, map(evidence.chosen, round_names()))]
