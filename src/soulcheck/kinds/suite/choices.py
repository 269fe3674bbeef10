"""What a suite decides to ask after its first sweeps. Each choice is journalled once, and read back from there."""

from collections.abc import Iterator, Mapping

from soulcheck.kinds.plan import Past
from soulcheck.kinds.suite.admission import is_refused, needs_another_look
from soulcheck.kinds.suite.edits import beside_older_side
from soulcheck.kinds.suite.reference import Reference, reference_for
from soulcheck.kinds.suite.scores import Scorer
from soulcheck.kinds.suite.sides import today
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.kinds.suite.suspects import Suspects
from soulcheck.probing.side import Side
from soulcheck.records import Gate, Slot
from soulcheck.results.suite import FURTHER, SuiteResult
from soulcheck.store.evidence import Choice, Evidence

FURTHER_REPEATS = "further repeats"


def look(repeats: int) -> str:
    return f"a look at {repeats} repeats"


def repeats_asked(spec: SuiteSpec, evidence: Evidence) -> int:
    """The spec's repeats, or those of the last look that an admission went on to."""
    return max([spec.repeats, *(each for each in spec.held_against.looks if evidence.chosen(look(each)))])


def further_slots(evidence: Evidence) -> list[Slot]:
    return [Slot(*each[:4]) for each in evidence.chosen(FURTHER_REPEATS) or ()]


def another_look(spec: SuiteSpec, evidence: Evidence, past: Past, done: int) -> Choice:
    ((_, result, reference),) = with_references(spec, evidence, past, done)
    if reference and needs_another_look(result, reference, spec.margins):
        return Choice(True, f"{done} repeats leave the admission open")
    return Choice(False, f"{done} repeats settle the admission, or have gaps")


def further_repeats(spec: SuiteSpec, evidence: Evidence, past: Past) -> Choice:
    """Each slot to ask, and whether a judge is needed. A bait's stays once asked, since it counts in the gate."""
    baits = {probe.id for probe in spec.probes if probe.bait}
    chosen = {slot: True for slot, _ in evidence.responses if slot.variant == FURTHER and slot.item in baits}
    for side, result, reference in with_references(spec, evidence, past, repeats_asked(spec, evidence)):
        if reference and not (spec.held_against.admit_against and is_refused(result, reference, spec.margins)):
            chosen |= Suspects(spec, side, result, reference, evidence).to_ask()
    why = "these probes seem to have fallen, or to fail a check" if chosen else "no probe is a suspect"
    return Choice([(*slot, judged) for slot, judged in chosen.items()], why)


def with_references(
    spec: SuiteSpec, evidence: Evidence, past: Past, repeats: int, gates: Mapping[str, Gate] | None = None
) -> Iterator[tuple[Side, SuiteResult, Reference | None]]:
    """Each subject's own scores at so many repeats, and what they are held against."""
    for side in (today(spec, subject) for subject in spec.subjects):
        result = Scorer(spec, side, evidence, repeats).result(gates[side.subject.name] if gates else None)
        if spec.held_against.older:
            yield side, *beside_older_side(spec, side.subject, result, evidence, past.run.run_id)
        else:
            yield side, result, reference_for(spec, result, evidence, past)
