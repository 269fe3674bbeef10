"""What one subject is held against: the baseline's scores and checks, and the runs since."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from soulcheck.checks.table import check_names, stored_checks
from soulcheck.errors import listed
from soulcheck.identity.sections import changed_sections
from soulcheck.kinds.plan import Past
from soulcheck.kinds.suite.baseline import subject_in
from soulcheck.kinds.suite.falls import model_differences
from soulcheck.kinds.suite.sides import INCUMBENT, REJUDGED
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.probing.side import Side
from soulcheck.probing.tally import Tally
from soulcheck.records import Axis, Run, Slot
from soulcheck.results.suite import IDENTITY_DIFFERS, Baseline, SuiteResult
from soulcheck.stats.ranking import scored
from soulcheck.stats.within import Scores
from soulcheck.store.evidence import Evidence
from soulcheck.store.runs import StoredScoring

_PARAMETERS = {"temperature", "max_tokens", "params", "command", "overrides", "env", "body", "identity", "read_only"}

CheckOutcomes = Mapping[tuple[str, str], Sequence[bool]]
"""By probe and by the check's name, whether it passed each time that it ran."""


@dataclass(frozen=True, kw_only=True)
class Reference:
    baseline: Baseline
    scores: Scores
    """Of the probes that are unchanged. Empty if the comparison was refused."""
    first_scores: Scores | None = None
    """When the baseline was judged again, what its own judges had given."""
    checks: CheckOutcomes
    """Of the unchanged checks that the baseline mostly passed, with the passed runs since."""
    new_checks: Collection[tuple[str, str]] = ()
    """Those that were added or changed since the baseline."""
    same_judges: bool = True
    since: Sequence[SuiteResult] = ()
    """The subject in the full runs since the baseline, the oldest first."""
    setup_changed: bool = True
    """Whether the identity, the model, its version or its parameters differ from the last fully compared run's."""
    side: Side | None = None
    """The side that gave these scores, if it can be asked again for a suspect."""


def scores_on(result: SuiteResult, axis: Axis) -> Scores:
    return scored({probe.item: probe.scores for probe in result.probes if probe.axis == axis})


def reference_for(spec: SuiteSpec, new: SuiteResult, evidence: Evidence, past: Past) -> Reference | None:
    """None without a baseline, and for a control or a subject that was cut off."""
    if new.cut_off or new.control or (pinned := past.baseline) is None:
        return None
    held, run_id = spec.held_against, pinned.state.run_id
    name = held.admit_against or new.subject
    if (old := _finished(pinned, name)) is None:
        absent = f"the baseline has no finished subject named {name}"
        return Reference(baseline=Baseline(run_id=run_id, subject=name, refused=absent), scores={}, checks={})
    rejudged = held.rejudged is not None and held.rejudged.run_id == run_id
    refused = None
    if new.arm != old.arm:
        refused = f"its arm was {old.arm} and is now {new.arm}"
    elif new.judges != old.judges and not rejudged:
        refused = "the judges differ; run with --rejudge-baseline, or rescore the baseline with today's judges"
    versions = {probe.item: probe.version for probe in new.probes}
    same = {probe.item: probe.scores for probe in old.probes if versions.get(probe.item) == probe.version}
    scores = stored = {} if refused else scored(same)
    if rejudged:
        scores = _asked(spec, evidence, name, REJUDGED, {item: len(same[item]) for item in stored})
    # If the provider has since changed the model behind its name, the top-ups are another model's.
    if held.incumbent and evidence.model_version(name, INCUMBENT) == old.model_version:
        more = _asked(spec, evidence, name, INCUMBENT, dict.fromkeys(scores, len(new.probes[0].scores)))
        scores = {item: [*own, *more[item]] for item, own in scores.items()}
    since = [(each, own) for each in past.since_baseline if (own := _finished(each, name)) and own.arm == new.arm]
    since = [(each, own) for each, own in since if not own.admission]
    passed = [(each, own) for each, own in since if own.status == "passed"]
    measured = [(each, own) for each, own in since if own.compared is not False and not own.cause]
    first_outcomes = _check_outcomes(spec, name, pinned) if new.arm == old.arm else {}
    left_out = tuple(item for item in versions if item not in same)
    differences = tuple(differences_between(pinned.state, old, past.run, new))
    commit = pinned.state.identity_commit or (past.run.identity_commit and pinned.state.git_commit)
    return Reference(
        baseline=Baseline(
            run_id=run_id, subject=name, refused=refused, differences=differences, left_out=left_out, commit=commit
        ),
        scores=scores,
        first_scores=stored if rejudged else None,
        checks=_kept_checks(spec, first_outcomes, passed),
        new_checks=[key for key, outcomes in first_outcomes.items() if not outcomes],
        same_judges=new.judges == old.judges,
        since=[own for _, own in since],
        setup_changed=_setup_changed(spec, past.run, new, *(measured or [(pinned, old)])[-1]),
    )


def _finished(scoring: StoredScoring, subject: str) -> SuiteResult | None:
    return next((result for result in scoring.results if result.subject == subject and not result.cut_off), None)


def _asked(spec: SuiteSpec, evidence: Evidence, subject: str, variant: str, repeats: Mapping[str, int]) -> Scores:
    """The scores of the baseline's side in this run, for each probe that has a number of repeats."""
    slots = {item: [Slot(subject, variant, item, n + 1) for n in range(count)] for item, count in repeats.items()}
    return {
        each.id: Tally(evidence, spec.judges, each, slots[each.id]).scored for each in spec.probes if each.id in slots
    }


def _kept_checks(
    spec: SuiteSpec, first: CheckOutcomes, passed: Sequence[tuple[StoredScoring, SuiteResult]]
) -> CheckOutcomes:
    """A run that passed with a check in doubt is left out for it, or a break would become the norm."""
    kept = usually_passed(first)
    for scoring, result in passed:
        for key, outcomes in _check_outcomes(spec, result.subject, scoring).items():
            if key in kept and ": ".join(key) not in result.in_doubt:
                kept[key] += outcomes
    return kept


def usually_passed(checks: CheckOutcomes) -> dict[tuple[str, str], list[bool]]:
    return {key: list(outcomes) for key, outcomes in checks.items() if outcomes.count(True) > outcomes.count(False)}


def outcomes_of(evidence: Evidence, subject: str, variant: str | None) -> CheckOutcomes:
    outcomes: dict[tuple[str, str], list[bool]] = {}
    for row in evidence.checks.values():
        if (row.subject, row.variant) == (subject, variant) and row.passed is not None:
            outcomes.setdefault((row.item, row.name), []).append(row.passed)
    return outcomes


def _check_outcomes(spec: SuiteSpec, subject: str, scoring: StoredScoring) -> CheckOutcomes:
    """A check is matched by its prompt and by what it tests, so a new name or rubric does not lose its history."""
    outcomes = outcomes_of(scoring.evidence, subject, None)
    found = {}
    for probe in spec.probes:
        item = scoring.items.get(probe.id)
        then = stored_checks(item.checks) if item and item.turns == probe.script else []
        names = {check.fingerprint: name for name, check in zip(check_names(then), then, strict=True)}
        for name, check in zip(check_names(probe.checks), probe.checks, strict=True):
            found[probe.id, name] = outcomes.get((probe.id, names.get(check.fingerprint, "")), [])
    return found


def _setup_changed(spec: SuiteSpec, run: Run, new: SuiteResult, previous: StoredScoring, old: SuiteResult) -> bool:
    now = next(subject for subject in spec.subjects if subject.name == new.subject)
    then = subject_in(previous, old.subject) or now
    return (
        run.identity_digest != previous.state.identity_digest
        or (new.model, new.model_version) != (old.model, old.model_version)
        or now.model_dump(include=_PARAMETERS) != then.model_dump(include=_PARAMETERS)
    )


def differences_between(pinned: Run, old: SuiteResult, run: Run, new: SuiteResult) -> Iterator[str]:
    if run.identity_digest != pinned.identity_digest:
        sections = changed_sections(pinned.identity or "", run.identity or "")
        yield IDENTITY_DIFFERS + ("; ".join(sections) or "changed")
    yield from model_differences(old, new)
    before, after = ({probe.item: probe.version for probe in result.probes} for result in (old, new))
    probes = {
        "probes changed, and left out of the comparison": [p for p in after if before.get(p, after[p]) != after[p]],
        "probes added, and left out of the comparison": [p for p in after if p not in before],
        "probes removed": [p for p in before if p not in after],
    }
    yield from (f"{what}: {listed(names)}" for what, names in probes.items() if names)
