"""A suite and the edits to its identity: an older side to run against, probes to rerun, and probes that fell."""

from dataclasses import replace

from soulcheck.errors import InputError, Unchanged
from soulcheck.identity.document import Identity
from soulcheck.identity.edits import reverting_each
from soulcheck.identity.quotes import Quotes
from soulcheck.identity.revisions import revisions_of
from soulcheck.identity.sections import changed_sections
from soulcheck.identity.tokens import count_tokens
from soulcheck.kinds.suite.held_against import Older
from soulcheck.kinds.suite.reference import Reference, outcomes_of, usually_passed
from soulcheck.kinds.suite.rules import rule_results
from soulcheck.kinds.suite.scores import Scorer, with_gap
from soulcheck.kinds.suite.sides import OLDER, older_side
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.probing.rule import rules_in
from soulcheck.probing.scenery import require_variable_identity
from soulcheck.results.suite import IDENTITY_DIFFERS, Baseline, SuiteResult
from soulcheck.spec.targets import Subject
from soulcheck.stats.ranking import scored
from soulcheck.store.evidence import Evidence

_NO_BEARING_ON_SCORES = {"identity", "probes", "file_warnings", "schedule", "notify", "publish", "auto_resume"}
_NO_BEARING_ON_SCORES |= {"max_calls", "max_cost_usd", "concurrency", "skipped_baits", "public"}
_MARKS = {"public", "private"}


def with_older_side(spec: SuiteSpec, revision: str) -> tuple[SuiteSpec, str]:
    if spec.identity is None:
        raise InputError("is missing, so there is nothing to read at a revision; name the document", field="identity")
    require_variable_identity([subject for subject in spec.subjects if not subject.control])
    with revisions_of(spec.identity) as revisions:
        commit = revisions.commit(revision, "--against")
        older = Older(revision=revision, commit=commit, identity=revisions.at(commit).text)
    if older.identity == spec.identity.text:
        said = f"The identity is the same as at {revision} ({commit[:10]}), so no call was made."
        raise Unchanged(" ".join([said, *revisions.warnings]))
    warnings = (*spec.file_warnings, *revisions.warnings)
    return spec.against(older=older).model_copy(update={"rejudge_baseline": False, "file_warnings": warnings}), commit


def beside_older_side(
    spec: SuiteSpec, subject: Subject, new: SuiteResult, evidence: Evidence, run_id: str
) -> tuple[SuiteResult, Reference | None]:
    """The result with the older side's figures in it, and that side as its reference. Its failures fail nothing."""
    older, side = spec.held_against.older, older_side(spec, subject)
    if new.cut_off or not (older and side and spec.identity):
        return new, None
    old, text = Scorer(spec, side, evidence, spec.repeats).result(), spec.identity.text
    new = with_gap(new, *evidence.missing_cause({subject.name}, set(spec.item_ids), (OLDER,)))
    if new.cut_off:
        return new, None
    if old.checks_missing:
        new = with_gap(new, False, f"{old.checks_missing} checks could not run on the older side")
    probes = [
        replace(now, mean_before=then.mean, checks_failed_before=then.checks_failed)
        for now, then in zip(new.probes, old.probes, strict=True)
    ]
    baseline = Baseline(
        run_id=run_id,
        subject=subject.name,
        differences=(IDENTITY_DIFFERS + ("; ".join(changed_sections(older.identity, text)) or "changed"),),
        commit=older.commit,
        revision=older.revision,
        tokens=count_tokens(text) - count_tokens(older.identity),
        rules=rule_results(spec, rules_in(Identity(older.identity), spec.probes), side, evidence, spec.repeats),
    )
    reference = Reference(
        baseline=baseline,
        scores=scored({probe.item: probe.scores for probe in old.probes}),
        checks=usually_passed(outcomes_of(evidence, subject.name, OLDER)),
        side=side,
    )
    return replace(new, probes=tuple(probes)), reference


def affected_probes(old: SuiteSpec, new: SuiteSpec) -> list[str]:
    """A probe with no rule is tied to no section, so any edit of the identity may bear on it."""
    if old.model_dump(exclude=_NO_BEARING_ON_SCORES) != new.model_dump(exclude=_NO_BEARING_ON_SCORES):
        return new.item_ids
    before, after = (spec.identity.text if spec.identity else "" for spec in (old, new))
    edited, quotes = reverting_each(before, after).keys(), [Quotes(before), Quotes(after)]

    def is_touched(rule: str | None) -> bool:
        sections = {found.part.name for each in quotes if rule and (found := each.find(rule))}
        return bool(sections & edited) if sections else before.split() != after.split()

    earlier, now = ({probe.id: probe.model_dump(exclude=_MARKS) for probe in spec.probes} for spec in (old, new))
    return [probe.id for probe in new.probes if now[probe.id] != earlier.get(probe.id) or is_touched(probe.rule)]
