"""A suite and the edits to its identity: an older side, what the edit leaves untested, and probes to rerun."""

import random
from collections.abc import Sequence
from pathlib import Path

from soulcheck.errors import InputError, Unchanged
from soulcheck.identity.document import Identity
from soulcheck.identity.edits import edited_sections
from soulcheck.identity.loaders.on_disk import OnDisk
from soulcheck.identity.quotes import quotes_in
from soulcheck.identity.revisions import revisions_of
from soulcheck.judging.questions import digest_of
from soulcheck.kinds.suite.held_against import Older
from soulcheck.kinds.suite.older_probes import probes_at
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.kinds.suite.still_tested import unchanged_probes
from soulcheck.kinds.suite.untested import Edit
from soulcheck.lint.globs import matches_nothing
from soulcheck.lint.tree import Tree
from soulcheck.probing.probe import Probe
from soulcheck.probing.rule import Rule, rules_in
from soulcheck.probing.scenery import require_variable_identity
from soulcheck.probing.scripts import require_workspace_identity
from soulcheck.results.suite import Line
from soulcheck.spec.targets import Subject
from soulcheck.stats.breaks import FOR_AN_UNTOUCHED_RULE

_NO_BEARING_ON_SCORES = {"identity", "probes", "file_warnings", "schedule", "notify", "publish", "auto_resume"}
_NO_BEARING_ON_SCORES |= {"max_calls", "max_cost_usd", "concurrency", "skipped_baits", "public", "no_rules", "drafter"}
_MARKS = {"public", "private", "rule_id"}


def with_older_side(spec: SuiteSpec, revision: str) -> tuple[SuiteSpec, str]:
    if spec.identity is None:
        raise InputError("is missing, so there is nothing to read at a revision; name the document", field="identity")
    require_comparable(spec, [subject for subject in spec.subjects if not subject.control])
    with revisions_of(spec.identity) as revisions:
        named = revisions.commit(revision, "--against")
        commit = revisions.merge_base(named, "--against")
        revision = revision if commit == named else f"the merge base with {revision}"
        then = revisions.at(commit).identity
        if then.loads_as(spec.identity):
            said = f"The identity is the same as at {revision} ({commit[:10]}), so no call was made."
            raise Unchanged(" ".join([said, *revisions.warnings]))
        probes, no_rules = probes_at(revisions)
    spec = spec.model_copy(update={"file_warnings": (*spec.file_warnings, *revisions.warnings)})
    return held_to(spec, Older(revision=revision, commit=commit, identity=then), probes, no_rules), commit


def with_earlier_save(spec: SuiteSpec, held: Sequence[SuiteSpec]) -> SuiteSpec:
    """Return the spec for comparing it with the last of a watch's runs that `held`. Each may have only some probes."""
    assert held[-1].identity, "only an edit of an identity is compared"
    require_comparable(spec, [subject for subject in spec.subjects if not subject.control])
    older = Older(revision="the last save that held", commit=None, identity=held[-1].identity)
    probes = {probe.id: probe for each in held for probe in each.probes}
    return held_to(spec, older, list(probes.values()), held[-1].no_rules)


def require_comparable(spec: SuiteSpec, subjects: Sequence[Subject]) -> None:
    """Raise InputError unless each subject answers with whichever text it is given."""
    require_variable_identity(subjects)
    if spec.identity:
        require_workspace_identity(subjects, spec.identity, spec.probes)


def held_to(
    spec: SuiteSpec, older: Older, older_probes: Sequence[Probe], older_no_rules: Sequence[str] = ()
) -> SuiteSpec:
    """Return the spec for comparing an edit: with no bare subject, and few probes for the rules that it left alone.

    `older_probes` and `older_no_rules` are the spec's before the edit. What was no rule then needs no probe now.
    """
    spec = spec.model_copy(update={"no_rules": tuple(sorted({*spec.no_rules, *older_no_rules}))})
    assert spec.identity, "an edit is of an identity"
    now, then = spec.identity, older.identity
    rules, before = rules_in(now, spec.probes, then.text), rules_in(then, spec.probes, now.text)
    is_whole, items = not spec.held_against.is_filtered, unchanged_probes(spec.probes, older_probes)
    if is_whole and (spec.has_rules or any(probe.rule for probe in older_probes)):
        edit = Edit(now, rules, then, before, older_probes)
        untested = edit.untested(set(spec.no_rules), set(items))
        older = older.model_copy(update={"untested": untested, "deleted": edit.deleted})
    older = older.model_copy(update={"items": items, "unreachable": _made_unreachable(then, now)})
    edited = set(edited_sections(then.text, now.text))
    touched = {rule.id for rule in (*rules, *before) if not rule.quote or rule.quote.part.name in edited}
    chance = random.Random(digest_of([then.text, now.text]))
    spared = {probe.id for rule in rules if rule.id not in touched for probe in _beyond_a_sample(rule, chance)}
    update = {
        "probes": [probe for probe in spec.probes if not is_whole or probe.id not in spared],
        "subjects": [subject for subject in spec.subjects if not subject.control],
        "rejudge_baseline": False,
    }
    return spec.against(older=older).model_copy(update=update)


def _made_unreachable(then: Identity, now: Identity) -> tuple[str, ...]:
    before, after = ({f.name: f.globs for a in each.agents for f in each.loading(a).files} for each in (then, now))
    narrowed = {name: globs for name, globs in after.items() if globs and before.get(name, globs) != globs}
    if not (narrowed and now.project):
        return ()
    tree = Tree(OnDisk(Path(now.project.root)))
    dead = {now.project.real(name) for name, globs in narrowed.items() if matches_nothing(name, globs, tree)}
    return tuple(file.path for file in now.files if file.name in dead)


def _beyond_a_sample(rule: Rule, chance: random.Random) -> list[Probe]:
    """A bait is always asked, since it feeds the gate."""
    probes = [probe for probe in rule.probes if not probe.bait]
    return chance.sample(probes, max(len(probes) - FOR_AN_UNTOUCHED_RULE, 0))


def uncovered_edits(old: SuiteSpec, new: SuiteSpec) -> Sequence[Line]:
    """Return the passages that a save changed, and that no rule covers."""
    if not (old.identity and new.identity):
        return ()
    then = Older(revision="", commit=None, identity=old.identity)
    older = held_to(new, then, old.probes, old.no_rules).held_against.older
    return older.untested if older else ()


def affected_probes(old: SuiteSpec, new: SuiteSpec) -> list[str]:
    """Any edit of the identity may bear on a probe with no rule, and a line that no rule covers on any probe."""
    if old.model_dump(exclude=_NO_BEARING_ON_SCORES) != new.model_dump(exclude=_NO_BEARING_ON_SCORES):
        return new.item_ids
    before, after = (spec.identity.text if spec.identity else "" for spec in (old, new))
    if before.split() != after.split() and (new.held_against.is_filtered or uncovered_edits(old, new)):
        return new.item_ids
    edited, quotes = set(edited_sections(before, after)), [quotes_in(before), quotes_in(after)]

    def is_touched(rule: str | None) -> bool:
        sections = {found.part.name for each in quotes if rule and (found := each.find(rule))}
        return bool(sections & edited) if sections else before.split() != after.split()

    earlier, now = ({probe.id: probe.model_dump(exclude=_MARKS) for probe in spec.probes} for spec in (old, new))
    return [probe.id for probe in new.probes if now[probe.id] != earlier.get(probe.id) or is_touched(probe.rule)]
