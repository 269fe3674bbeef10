"""Whether a new model is admitted."""

from collections.abc import Mapping
from dataclasses import replace

from soulcheck.causes import NOT_ADMITTED, unquoted
from soulcheck.kinds.suite.drift import Held, with_suspects
from soulcheck.kinds.suite.reference import Reference, scores_on
from soulcheck.records import AXES, Axis
from soulcheck.results.suite import Admission, AdmissionOutcome, SuiteResult
from soulcheck.stats.admission import Candidacy, judge_candidate
from soulcheck.stats.drift import Margins


def is_refused(result: SuiteResult, reference: Reference, margins: Margins) -> bool:
    return bool(result.failures) or "refused" in _decisions(result, reference, margins)


def needs_another_look(result: SuiteResult, reference: Reference, margins: Margins) -> bool:
    """A look with gaps in it could come out otherwise once a resume has filled them."""
    undecided = "needs_more_data" in _decisions(result, reference, margins)
    return undecided and not result.cause and not is_refused(result, reference, margins)


def with_admission(held: Held, margins: Margins) -> SuiteResult:
    """Admitted if nothing failed, everything was measured, and on each axis a fall of the margin is ruled out."""
    result, margin, repeats = with_suspects(held.result, held.doubts), f"{margins.margin:g}", []
    failures = list(result.failures)
    doubts = [*([unquoted(result.cause)] if result.cause else []), *(each.text for each in held.doubts)]
    for axis, found in _by_axis(result, held.reference, margins).items():
        if found is None:
            doubts.append(f"{axis} shares no scored probe with the baseline")
        elif found.decision == "refused":
            failures.append(f"{axis} is {-found.change:.2f} below the baseline, beyond the margin of {margin}")
        elif found.decision == "needs_more_data":
            needed = found.repeats_needed
            settle = f"{needed} repeats on each side would settle it" if needed else "it lies too near to settle"
            doubts.append(f"{axis} changed by {found.change:+.2f}, and may be {margin} lower; {settle}")
            repeats.append(needed or 0)
    outcome: AdmissionOutcome = "refused" if failures else "needs_more_data" if doubts else "admitted"
    reasons = failures or doubts or [f"the gate passed, and no axis is {margin} or more below the baseline"]
    admission = Admission(decision=outcome, reasons=tuple(reasons), repeats_needed=max(repeats, default=0) or None)
    cause = result.cause or (NOT_ADMITTED if outcome == "needs_more_data" else None)
    return replace(result, cause=cause, failures=tuple(failures), admission=admission)


def _by_axis(result: SuiteResult, reference: Reference, margins: Margins) -> Mapping[Axis, Candidacy | None]:
    axes = (axis for axis in AXES if result.on(axis).n + result.on(axis).missing)
    return {axis: judge_candidate(reference.scores, scores_on(result, axis), margins) for axis in axes}


def _decisions(result: SuiteResult, reference: Reference, margins: Margins) -> list[AdmissionOutcome]:
    return [found.decision for found in _by_axis(result, reference, margins).values() if found]
