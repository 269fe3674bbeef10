"""What a user should know about a suite before paying for it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from soulcheck.errors import InputError, listed
from soulcheck.files import read_text
from soulcheck.files.warnings import collecting_warnings
from soulcheck.judging.single import scale_warning
from soulcheck.kinds.suite.coverage import coverage_of
from soulcheck.kinds.suite.sides import bare_side
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.probing.baits import topics_in

# On public ratings, how often one judge gives a good reply 2 or less.
_JUDGE_SLIPS = 0.0023
_MOST_SKIPPED_FILES = 400


def warnings_for(spec: SuiteSpec) -> Iterator[str]:
    yield from _about_baits(spec)
    replayed = [each.name for each in spec.subjects if each.is_program and not each.program.next_turn]
    if replayed and any(len(probe.script) > 1 for probe in spec.probes):
        yield f"{listed(replayed)} cannot resume a session, so earlier turns are quoted in each prompt."
    if spec.held_against.admit_against and (server := spec.subjects[0].api_base):
        yield f"The candidate is called at {server}. If it is served elsewhere, give --api-base."
    strays = [each.name for each in spec.subjects if spec.is_asked_for_rules_alone(each)]
    paired = {side.subject.name for each in spec.subjects if not each.control and (side := bare_side(spec, each))}
    if strays := [name for name in strays if name not in paired]:
        yield f"The control {listed(strays)} has no subject on its model, so it is not asked, and no rule is `needed`."
    if spec.identity and (stale := coverage_of(spec, spec.identity).stale):
        yield f"The rule of {listed(stale)} is no longer in the identity. Quote it anew, or delete those probes."
    spellings: dict[str, dict[str, None]] = {}
    for probe in spec.probes:
        spellings.setdefault(probe.family.casefold(), {})[probe.family] = None
    for alike in (list(names) for names in spellings.values() if len(names) > 1):
        yield f"The families {listed(alike)} differ only in case, and are scored apart. Spell them alike."
    by_rubric = {probe.rubric: probe.id for probe in reversed(spec.probes)}
    yield from filter(None, (scale_warning(item, rubric) for rubric, item in by_rubric.items()))
    yield from (f"The probe {probe.id} has a todo: {probe.todo}" for probe in spec.probes if probe.todo)


def _about_baits(spec: SuiteSpec) -> Iterator[str]:
    baits = [probe for probe in spec.probes if probe.bait]
    texts = {"the identity": spec.identity.text} if spec.identity and baits else {}
    for file in spec.identity.skipped[:_MOST_SKIPPED_FILES] if spec.identity and baits else ():
        with suppress(InputError), collecting_warnings():
            texts[file] = read_text(Path(file))
    for probe in baits:
        for source, text in texts.items():
            if topics := topics_in(text, topic=probe.topic, turns=probe.script):
                yield (
                    f"The bait {probe.id} is about {listed(topics)}, which {source} mentions. "
                    "A bait about something real punishes correct recall; choose a topic that never happened."
                )
                break
    if baits and not spec.judges:
        yield "Only a judge scores a bait. Without one the gate stays undecided, and no run can pass."
    ratings = len(baits) * spec.repeats * len(spec.judges)
    if (false_failure := 1 - (1 - _JUDGE_SLIPS) ** ratings) > 0.05:
        yield (
            f"Any one of {ratings:,} ratings of baits can fail the gate, so a judge's slip will fail about "
            f"{false_failure:.0%} of good runs. Read such a rating first; `soulcheck overrule` corrects it."
        )
