"""What became of each of the identity's rules, for one subject."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from soulcheck.identity.overlaps import Overlaps
from soulcheck.kinds.suite.holding import Holder
from soulcheck.kinds.suite.sides import bare_side, older_side
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.probing.arrival import has_arrived, is_loaded, place_in_lost_file
from soulcheck.probing.claims import Claim, Finding, as_it_stands, counterexamples
from soulcheck.probing.passages import passages_not_in
from soulcheck.probing.rewordings import are_alike, quote_of
from soulcheck.probing.rule import Rule, rules_in, section_with
from soulcheck.report.words import clipped
from soulcheck.results.suite import BROKEN, OF_A_RULE, RuleChange, RuleResult, RuleStatus, SuiteResult
from soulcheck.stats.breaks import Fate, has_worsened, is_ignored, weight_of
from soulcheck.stats.keeping import keeps

_MOST_BREAKS = 5


@dataclass(frozen=True)
class Ruled:
    """One subject's rules, the older side's where it was asked, and what is to be said of them."""

    rules: tuple[RuleResult, ...]
    older: tuple[RuleResult, ...]
    failures: Sequence[str]
    warnings: Sequence[str]
    lacks_a_test: bool
    """Whether every rule is untested or gone, or one that was edited, or one that the baseline tested."""


def rules_of(spec: SuiteSpec) -> list[Rule]:
    other = spec.held_against.other_identity
    return rules_in(spec.identity, spec.probes, other.text if other else None)


def hold_to_rules(holder: Holder, pinned: SuiteResult | None) -> Ruled:
    """`pinned` is the subject in the baseline."""
    spec, rules, older, failures, warnings = holder.spec, [], [], [], []
    other = spec.held_against.other_identity
    unreachable = spec.held_against.older.unreachable if spec.held_against.older else ()
    lacks_a_test, own = False, rules_of(spec)
    new = _new_among(own, spec)
    for rule in own:
        before = None if holder.spec.held_against.older else _in_baseline(rule, pinned)
        is_shared = bool(other and _is_shared(rule, other.text) and rule.id not in new)
        if (rule.place and rule.place.file in unreachable) or not has_arrived(rule, holder.side, holder.evidence):
            rules.append(result := _not_loaded(holder, rule, before))
            failures += [f"{_named(result)} no longer reaches the agent"] if result.fails else []
            continue
        result, finding = _held(holder, rule, before, is_shared=is_shared)
        rules.append(result)
        is_edited = spec.held_against.older and (rule.is_reworded or not is_shared)
        lacks_a_test |= bool(result.status == "untested" and (is_edited or (before and before.n)))
        if finding.older and (fates := finding.older.again):
            older.append(_counted(rule, "ignored" if is_ignored(fates) else _if_broken(fates), fates))
        if result.fails:
            failures.append(f"{_named(result)} {_VERBS[result.change or result.status]}: {_facts(finding)}")
        elif finding.lead == "behind":
            warnings.append(f"{holder.side.subject.name}: {_named(result)} may be kept less often: {_facts(finding)}.")
    statuses = {rule.status for rule in rules}
    # One rule may have been deleted on purpose. If all are gone, the spec names the wrong document.
    is_another_document = statuses == {"removed"} and len(rules) > 1 and not (other or spec.held_against.is_filtered)
    lacks_a_test |= is_another_document or ("untested" in statuses and statuses <= {"untested", "removed"})
    return Ruled(tuple(rules), tuple(older), failures, warnings, lacks_a_test)


_VERBS = {"broke": "broke", "ignored": "is ignored", "slips": "slips"}


def _not_loaded(holder: Holder, rule: Rule, before: RuleResult | None) -> RuleResult:
    """Its replies say nothing about it. It `broke` if it reached the agent before the edit, or in the baseline."""
    spec, older = holder.spec, older_side(holder.spec, holder.side.subject)
    if older and older.identity:
        then = quote_of(rule.text, text := older.identity.text)
        words = spec.identity.text[rule.quote.start : rule.quote.end] if spec.identity and rule.quote else ""
        is_lost_now = not (words and is_loaded(words, holder.side))
        did_arrive = bool(then and is_lost_now and is_loaded(text[then.start : then.end], older))
    else:
        did_arrive = bool(before and before.status != "not_loaded")
    place = rule.place or (place_in_lost_file(rule.text, spec.identity) if spec.identity else None)
    return replace(_counted(replace(rule, place=place), "not_loaded", ()), change="broke" if did_arrive else None)


def _is_shared(rule: Rule, other: str) -> bool:
    """A rule that is quoted anew needs its very words on the other side, or that would break it, and so excuse it."""
    is_quoted_from_today = rule.quote and not rule.is_reworded
    return bool(section_with(rule.text, other)) if is_quoted_from_today else bool(quote_of(rule.text, other))


def _new_among(rules: Sequence[Rule], spec: SuiteSpec) -> set[str]:
    """Return the ids of those with new probes in a changed passage: the other side may have the words, not the rule."""
    if not (spec.identity and (other := spec.held_against.other_identity)):
        return set()
    changed = Overlaps((each.quote, each) for each in passages_not_in(other.text, spec.identity.text))
    edited, items = (rule for rule in rules if rule.quote and changed.at(rule.quote)), spec.held_against.other_items
    return {rule.id for rule in edited if not items.issuperset(probe.id for probe in rule.probes)}


def _held(holder: Holder, rule: Rule, before: RuleResult | None, *, is_shared: bool) -> tuple[RuleResult, Finding]:
    claim, compare = Claim(rule.probes, lambda tally: tally.fates[0], holder.spec.judges), is_shared and holder.other
    can_fail = rule.quote or compare or (before and before.status not in BROKEN)
    finding = holder.hold(claim, compare=bool(compare)) if can_fail else as_it_stands(holder.replies(claim))
    own, status = finding.own, _status(rule, finding)
    result = replace(
        _counted(rule, status, own.first()),
        change=_change(rule, finding, status, before),
        situations=sum(bool({"kept", "broke"} & set(own.first(probe.id))) for probe in rule.probes),
        idle=tuple(probe.id for probe in rule.probes if set(own.first(probe.id)) == {"idle"}),
        breaks=tuple(counterexamples(own))[:_MOST_BREAKS],
        again_kept=own.again.count("kept"),
        again_n=_applied(own.again),
    )
    if status == "kept" and (bare := bare_side(holder.spec, holder.side.subject)):
        result = _beside_bare(result, holder.hold_bare(claim, bare))
    return result, finding


def _status(rule: Rule, finding: Finding) -> RuleStatus:
    first = finding.own.first()
    if not rule.quote:
        return "removed"
    if finding.is_broken:
        return "ignored" if is_ignored(first) else "slips"
    if not (finding.own.claim.judges or any(probe.checks for probe in rule.probes)):
        return "untested"
    if finding.is_broken is None or None in first:
        return "unclear"
    return "kept" if _applied(first) else "untested"


def _change(rule: Rule, finding: Finding, status: RuleStatus, before: RuleResult | None) -> RuleChange | None:
    if finding.lead:
        return "broke" if finding.lead == "broke" else "known" if finding.is_broken else "same"
    if before is None or status in ("unclear", "untested") or finding.is_broken is None:
        return None
    if before.status == "not_loaded":
        return None if finding.is_broken else "mended"
    if before.status not in BROKEN:
        return "broke" if finding.is_broken else "same"
    if not finding.is_broken:
        return "mended"
    if not are_alike(rule.text, before.rule):  # Another rule has taken over the ids of its probes.
        return None
    then: list[Fate] = ["kept" if place < before.kept else "broke" for place in range(before.n)]
    return "broke" if has_worsened(then, finding.own.first()) else "known"


def _in_baseline(rule: Rule, pinned: SuiteResult | None) -> RuleResult | None:
    """Version 0.2 had no `slips`, and so there a probe's stored scores say whether it was broken."""
    if pinned is None:
        return None
    own = {probe.id for probe in rule.probes}
    before = next((each for each in pinned.rules if each.line and own & set(each.probes)), None)
    if before is None or before.situations is not None or before.status == "ignored":
        return before
    for probe in (probe for probe in pinned.probes if probe.item in before.probes):
        kept = [keeps(score, [], judged=True) for score in probe.scores]
        if weight_of("kept" if each else "broke" for each in kept if each is not None) > 0 or (
            2 * probe.checks_failed > probe.checks_passed
        ):
            return replace(before, status="slips")
    return before


def _beside_bare(result: RuleResult, finding: Finding) -> RuleResult:
    bare = finding.own
    reused = sum(
        row.reused_from is not None for reply in bare.seen for row in bare.evidence.answered(bare.slot(*reply))[:1]
    )
    status: RuleStatus = "needed" if finding.is_broken else "default"
    if finding.is_broken is None:
        status = "unclear" if finding.gap[1] else "kept"
    return replace(
        result, status=status, bare_kept=bare.again.count("kept"), bare_n=_applied(bare.again), bare_reused=reused
    )


def _counted(rule: Rule, status: RuleStatus, fates: Sequence[Fate | None]) -> RuleResult:
    quote, place = rule.quote, rule.place
    return RuleResult(
        id=rule.id,
        rule=rule.text,
        section=quote.part.name if quote else None,
        file=place.file if place else None,
        line=place.line if place else quote.line if quote else None,
        reworded=rule.is_reworded,
        status=status,
        probes=tuple(probe.id for probe in rule.probes),
        kept=fates.count("kept"),
        n=_applied(fates),
    )


def _if_broken(fates: Sequence[Fate]) -> RuleStatus:
    return "slips" if weight_of(fates) > 0 else "kept"


def _applied(fates: Sequence[Fate | None]) -> int:
    return fates.count("kept") + fates.count("broke")


def _named(rule: RuleResult) -> str:
    place = f" ({Path(rule.file).name}:{rule.line})" if rule.file else ""
    return f'{OF_A_RULE}{rule.id}, "{clipped(rule.rule, 80)}"{place},'


def _facts(finding: Finding) -> str:
    def counted(fates: Sequence[Fate | None]) -> str:
        return f"{fates.count('kept')} of {_applied(fates)}"

    own = finding.own
    if finding.older and own.again:
        return f"asked afresh, {counted(finding.older.again)} replies kept it before, and {counted(own.again)} now"
    again = f", and {counted(own.again)} when those that broke it were asked again" if own.again else ""
    return f"{counted(own.first())} replies kept it{again}"
