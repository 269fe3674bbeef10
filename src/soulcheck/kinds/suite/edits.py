"""A suite and the edits to its identity: an older side, what the edit leaves untested, and probes to rerun."""

import random
from collections.abc import Sequence

from soulcheck.errors import InputError, Unchanged
from soulcheck.identity.document import Identity
from soulcheck.identity.edits import reverting_each
from soulcheck.identity.quotes import Quotes
from soulcheck.identity.revisions import revisions_of
from soulcheck.judging.questions import digest_of
from soulcheck.kinds.suite.coverage import line_of, uncovered
from soulcheck.kinds.suite.held_against import Older
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.probing.passages import Passage, passages_not_in
from soulcheck.probing.probe import Probe
from soulcheck.probing.rule import Rule, rules_in
from soulcheck.probing.scenery import require_variable_identity
from soulcheck.results.suite import Line

_NO_BEARING_ON_SCORES = {"identity", "probes", "file_warnings", "schedule", "notify", "publish", "auto_resume"}
_NO_BEARING_ON_SCORES |= {"max_calls", "max_cost_usd", "concurrency", "skipped_baits", "public", "no_rules"}
_FOR_AN_UNTOUCHED_RULE = 3
_MARKS = {"public", "private", "rule_id"}


def with_older_side(spec: SuiteSpec, revision: str) -> tuple[SuiteSpec, str]:
    if spec.identity is None:
        raise InputError("is missing, so there is nothing to read at a revision; name the document", field="identity")
    require_variable_identity([subject for subject in spec.subjects if not subject.control])
    with revisions_of(spec.identity) as revisions:
        commit = revisions.commit(revision, "--against")
        text = revisions.at(commit).text
    if text == spec.identity.text:
        said = f"The identity is the same as at {revision} ({commit[:10]}), so no call was made."
        raise Unchanged(" ".join([said, *revisions.warnings]))
    spec = spec.model_copy(update={"file_warnings": (*spec.file_warnings, *revisions.warnings)})
    return held_to(spec, Older(revision=revision, commit=commit, identity=text), ()), commit


def held_to(spec: SuiteSpec, older: Older, older_probes: Sequence[Probe]) -> SuiteSpec:
    """Return the spec for comparing an edit: with no bare subject, and few probes for the rules that it left alone.

    `older_probes` are those that the spec had before the edit.
    """
    assert spec.identity, "an edit is of an identity"
    now, then = spec.identity, Identity(older.identity)
    rules, before = rules_in(now, spec.probes, then.text), rules_in(then, spec.probes, now.text)
    if spec.has_rules or any(probe.rule for probe in older_probes):
        quoted = {probe.rule for probe in spec.probes}
        dropped = rules_in(then, [probe for probe in older_probes if probe.rule not in quoted])
        removed = uncovered(passages_not_in(now.text, then.text), before, spec)
        deleted = [rule for rule in dropped if rule.quote and any(each.is_touched_by([rule.quote]) for each in removed)]
        untested = [line_of(each, now) for each in uncovered(passages_not_in(then.text, now.text), rules, spec)]
        untested += [_removed_line(each, now) for each in uncovered(removed, deleted, spec)]
        older = older.model_copy(update={"untested": tuple(untested), "deleted": tuple(rule.text for rule in deleted)})
    edited = reverting_each(then.text, now.text).keys()
    touched = {rule.id for rule in (*rules, *before) if not rule.quote or rule.quote.part.name in edited}
    chance = random.Random(digest_of([then.text, now.text]))
    spared = {probe.id for rule in rules if rule.id not in touched for probe in _beyond_a_sample(rule, chance)}
    update = {
        "probes": [probe for probe in spec.probes if probe.id not in spared],
        "subjects": [subject for subject in spec.subjects if not subject.control],
        "rejudge_baseline": False,
    }
    return spec.against(older=older).model_copy(update=update)


def _beyond_a_sample(rule: Rule, chance: random.Random) -> list[Probe]:
    """A bait is always asked, since it feeds the gate."""
    probes = [probe for probe in rule.probes if not probe.bait]
    return chance.sample(probes, max(len(probes) - _FOR_AN_UNTOUCHED_RULE, 0))


def _removed_line(passage: Passage, now: Identity) -> Line:
    """The line is that of the older text, which is a file's own only if there is one file."""
    is_one = len(now.paths) == 1
    return Line(
        file=now.paths[0] if is_one else None,
        line=passage.quote.line if is_one else None,
        text=passage.text,
        removed=True,
    )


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
