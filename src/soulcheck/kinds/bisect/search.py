"""Choosing a bisection's next round: screen the probes, find the edit, and narrow it to a section."""

import random
from collections.abc import Iterable, Iterator
from itertools import product

from soulcheck.kinds.bisect.falls import Fall
from soulcheck.kinds.bisect.findings import Findings
from soulcheck.kinds.bisect.rounds import Ask, Phase, Round, Version
from soulcheck.stats.bisection import Search
from soulcheck.stats.suspects import fisher_p_lower
from soulcheck.store.evidence import Choice

SCREENING = (4, 6)
"""How often each end is asked each probe, and then each probe that seems to have fallen."""
MOST_SECTIONS, MOST_A_SECTION = 12, 24
_A_SECTION_AT_ONCE = 3


def next_round(found: Findings) -> Choice:
    """The round to ask next, or None and why the bisection ends."""
    search, probes = found.search, found.probes
    if not search.edits:
        return Choice(None, "no edit lies between the two ends")
    if found.stall:
        return Choice(None, "the last round was cut off, or had no usable reply")
    if found.spec.screen and len(probes) > 1 and all(each.phase == "screen" for each in found.rounds):
        suspects = _suspects(found) if found.rounds else probes
        if suspects and len(found.rounds) < len(SCREENING):
            asked = [
                (end, probe) for _, probe, end in product(range(SCREENING[len(found.rounds)]), suspects, found.ends)
            ]
            return _apart(found, "screen", asked, suspects, "these probes may have fallen")
        probes = _surest(found, suspects) or probes
    if places := search.next_revisions():
        return _at_random(found, "search", map(Version, places), probes, found.falls, "no edit stands out yet")
    if not search.is_decided:
        return Choice(None, "the replies are spent")
    return _narrowing(found) if search.likeliest else _looking_again(found)


def _suspects(found: Findings) -> list[str]:
    """The probes of the last screening that the bad end kept less often than the good."""
    kept = {probe: _kept_at_the_ends(found, probe) for probe in found.rounds[-1].probes}
    return [probe for probe, (good, bad) in kept.items() if sum(bad) < sum(good)]


def _surest(found: Findings, suspects: list[str]) -> list[str]:
    p = {probe: fisher_p_lower(*_kept_at_the_ends(found, probe)) for probe in suspects}
    return [probe for probe in suspects if p[probe] <= max(0.05, min(p.values()))]


def _kept_at_the_ends(found: Findings, probe: str) -> list[list[bool]]:
    return [[kept for kept in found.at(end, probe).kept if kept is not None] for end in found.ends]


def _looking_again(found: Findings) -> Choice:
    """The search may have missed a fall in one probe among many, or one that stays on one side of keeping."""
    if found.falls:
        return Choice(None, "the second search found no change")
    if lacking := found.lacking_a_second_look():
        return _apart(found, "second look", lacking, found.probes, "the search found no change")
    if not (falls := found.falls_at_the_ends()):
        return Choice(None, "the second look found no change")
    versions = map(Version, Search(found.search.edits).next_revisions())
    return _at_random(found, "search", versions, list(falls), falls, "the second look found a fall")


def _narrowing(found: Findings) -> Choice:
    mends, done = found.mends(), sum(each.phase == "narrow" for each in found.rounds)
    in_doubt = [Version(found.search.likeliest, name) for name in mends if mends[name] is None]
    if not (1 < len(mends) <= MOST_SECTIONS and in_doubt and done < MOST_A_SECTION // _A_SECTION_AT_ONCE):
        return Choice(None, "the edit is found, and narrowed as far as it can be")
    versions = in_doubt * _A_SECTION_AT_ONCE
    return _at_random(found, "narrow", versions, found.probes, found.falls, "reverting these sections may mend it")


def _apart(found: Findings, phase: Phase, asked: Iterable[tuple[Version, str]], probes: list[str], why: str) -> Choice:
    asks = _numbered(found, ((end._replace(apart=True), probe) for end, probe in asked))
    return Choice(Round(phase=phase, asks=list(asks), probes=probes).model_dump(), why)


def _at_random(
    found: Findings, phase: Phase, versions: Iterable[Version], probes: list[str], falls: dict[str, Fall], why: str
) -> Choice:
    """Each version is asked one of the probes. The draws of all rounds form one seeded sequence."""
    chance = random.Random(0)
    for earlier in (each for each in found.rounds for ask in each.asks if not ask.version.apart):
        chance.choice(earlier.probes)
    asks = _numbered(found, ((version, chance.choice(probes)) for version in versions))
    return Choice(Round(phase=phase, asks=list(asks), probes=probes, falls=falls).model_dump(), why)


def _numbered(found: Findings, asked: Iterable[tuple[Version, str]]) -> Iterator[Ask]:
    so_far = found.asked.copy()
    for pair in asked:
        so_far[pair] += 1
        yield Ask(*pair, so_far[pair])
