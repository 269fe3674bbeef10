"""What a suite decides to ask after its first sweep. Each choice is journalled once, and read back from there."""

from collections.abc import Collection, Iterator

from soulcheck.kinds.plan import Past
from soulcheck.kinds.suite.admission import needs_another_look
from soulcheck.kinds.suite.sides import FURTHER_VARIANTS
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.kinds.suite.subjects import assessed
from soulcheck.records import Slot
from soulcheck.store.evidence import Choice, Evidence


def look(repeats: int) -> str:
    return f"a look at {repeats} repeats"


def repeats_asked(spec: SuiteSpec, evidence: Evidence) -> int:
    """Return the spec's repeats, or those of the last look that an admission went on to."""
    return max([spec.repeats, *(each for each in spec.held_against.looks if evidence.chosen(look(each)))])


def another_look(spec: SuiteSpec, evidence: Evidence, past: Past, done: int) -> Choice:
    (candidate,) = assessed(spec, evidence, past, done)
    if candidate.reference and needs_another_look(candidate.result, candidate.reference, spec.margins):
        return Choice(True, f"{done} repeats leave the admission open")
    return Choice(False, f"{done} repeats settle the admission, or have gaps")


def next_round(
    spec: SuiteSpec, evidence: Evidence, past: Past, repeats: int, asked: Collection[tuple[Slot, bool]]
) -> Choice:
    """Choose each slot that a verdict lacks, and whether it needs a judge. What failed in an earlier round is left."""
    wanted = list(_asked_in_rounds(spec, evidence))
    found: list[str] = []
    for each in assessed(spec, evidence, past, repeats):
        wanted += each.wanted
        found += [f"{each.result.subject}: {failure}" for failure in each.breaks]
    chosen: dict[Slot, bool] = {}
    for slot, judged in (each for each in wanted if each not in asked):
        chosen[slot] = judged or chosen.get(slot, False)
    why = "a verdict turns on these replies" if chosen else "no further reply could change a verdict"
    return Choice([(*slot, judged) for slot, judged in chosen.items()], why, found)


def _asked_in_rounds(spec: SuiteSpec, evidence: Evidence) -> Iterator[tuple[Slot, bool]]:
    """Give what earlier rounds asked. It stays chosen when a resume decides again, so no row is left unfinished."""
    sampled = {subject.name for subject in spec.subjects if spec.is_asked_for_rules_alone(subject)}
    judged = {slot for slot, *_ in evidence.judgements}
    for slot, turn in evidence.responses:
        if turn == 1 and (slot.variant in FURTHER_VARIANTS or slot.subject in sampled):
            yield slot, slot in judged or slot.subject in sampled
