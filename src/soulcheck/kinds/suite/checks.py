"""The checks of probes that name no rule. Each is confirmed, compared and `known` as a rule is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from soulcheck.checks.table import check_names
from soulcheck.kinds.suite.holding import Holder
from soulcheck.kinds.suite.scores import in_few_lines, with_failures
from soulcheck.probing.claims import Claim, Finding
from soulcheck.probing.tally import Tally
from soulcheck.results.suite import SuiteResult
from soulcheck.stats.breaks import Fate, has_worsened, weight_of


def with_checks_held(
    holder: Holder, result: SuiteResult, before: Mapping[tuple[str, str], Sequence[bool]]
) -> SuiteResult:
    """`before` has each check's outcomes on the other side, by probe and name."""
    broken, known = {}, []
    failing = {each.item for each in result.probes if each.checks_failed}
    for probe in (probe for probe in holder.spec.probes if probe.id in failing and not probe.rule):
        for name in check_names(probe.checks):
            then = [_as_fate(passed) for passed in before.get((probe.id, name), ())]
            if holder.spec.require.checks is not None and (not then or weight_of(then) > 0):
                continue  # The floor answers for it, unless it used to pass.
            finding = _held(holder, Claim([probe], partial(_fate, name)))
            if finding.is_broken and _is_known(finding, then):
                known.append(f"{probe.id}: {name}")
            elif finding.is_broken:
                broken[f"{probe.id}: {name}"] = f"the check {probe.id}: {name} {_facts(finding, then)}"
    result = replace(result, broken_checks=tuple(broken), known_checks=tuple(known))
    return with_failures(result, in_few_lines(broken, "checks broke"))


def _held(holder: Holder, claim: Claim) -> Finding:
    """Without a judge the checks are all that is measured, so one failure is enough."""
    if holder.spec.judges or holder.other or holder.spec.require.checks is not None:
        return holder.hold(claim, compare=holder.can_ask_again)
    own = holder.replies(claim)
    return Finding(own, bool(own.suspects))


def _is_known(finding: Finding, then: Sequence[Fate]) -> bool:
    if finding.lead:
        return finding.lead != "broke"
    return weight_of(then) > 0 and not has_worsened(then, finding.own.first())


def _facts(finding: Finding, then: Sequence[Fate]) -> str:
    now = [fate for fate in (*finding.own.first(), *finding.own.again) if fate]
    failed = f"failed {now.count('broke')} of {len(now)} times"
    then = [*then, *(finding.older.again if finding.older else ())]
    return f"broke; it {failed}, and {then.count('broke')} of {len(then)} before" if then else failed


def _fate(check: str, tally: Tally) -> Fate | None:
    (passed,) = tally.passed(check)
    return None if passed is None else _as_fate(passed)


def _as_fate(passed: bool) -> Fate:
    return "kept" if passed else "broke"
