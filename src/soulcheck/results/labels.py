"""The result of a wording probe, for one subject and variant. A delta is the variant minus the reference."""

from dataclasses import dataclass
from typing import Literal

from soulcheck.results import Result

Reading = Literal["offered", "reverted", "off_menu", "omitted"]
Outcome = Literal["scored", "unscorable", "omitted", "missing"]
WordingVerdict = Literal["reference", "higher", "lower", "inconclusive", "uninterpretable"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Token:
    """One raw label, how it was read, and the class that it names, if any."""

    repeat: int
    raw: str | None
    reading: Reading
    named: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Labelled:
    """One fixture under one variant. `predicted` is the class that most of its tokens name."""

    item: str
    gold: str
    outcome: Outcome
    predicted: str | None
    tokens: tuple[Token, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Confusion:
    gold: str
    outcome: Outcome
    predicted: str | None
    fixtures: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Rate:
    """A share of `n` fixtures, and its paired change. `p` is adjusted by Holm's method."""

    name: str
    n: int
    rate: float | None
    rate_interval: tuple[float, float] | None
    verdict: WordingVerdict
    delta: float | None = None
    interval: tuple[float, float] | None = None
    p: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class WordingResult(Result):
    variant: str
    target: str
    verdict: WordingVerdict
    reason: str
    adherence: float | None
    adherence_changed: float | None
    """Adherence on the fixtures of the classes whose word the variant changed."""
    recall: float | None
    recall_interval: tuple[float, float] | None
    delta: float | None
    interval: tuple[float, float] | None
    p: float | None
    accuracy: float | None
    accuracy_interval: tuple[float, float] | None
    offered: float | None
    reverted: float | None
    off_menu: float | None
    omitted: float | None
    unscorable: int
    """Fixtures that got a label but no class. They count as wrong."""
    n: int
    n_target: int
    missing: int
    fixtures_needed: int | None
    """Target fixtures that would find a change of 20 points, when there are fewer and the result is open."""
    guards: tuple[Rate, ...]
    confusions: tuple[Confusion, ...]
    fixtures: tuple[Labelled, ...]
