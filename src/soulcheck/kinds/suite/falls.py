"""What fell in a suite's result, and what else differs between two results."""

from collections.abc import Iterator
from statistics import fmean

from soulcheck.records import AXES, Axis
from soulcheck.report.cells import Cell, Span, case_link, small
from soulcheck.report.words import number
from soulcheck.results.suite import Comparison, SuiteResult

_PROBES_NAMED = 3


def has_fallen(result: SuiteResult, item: str) -> bool:
    """Whether the probe is part of a regression."""
    regressed = (found for axis in AXES if (found := result.on(axis).comparison) and found.change == "regressed")
    return item in result.collapsed or any(each.item == item for found in regressed for each in found.moved)


def findings(result: SuiteResult) -> Iterator[Cell]:
    """Its failures other than rules, with each regression as from what to what."""
    for axis in AXES:
        if (found := result.on(axis).comparison) and found.change == "regressed":
            fall = Span(f"{axis} fell {_from_and_to(result, axis, found)}", "bad", "strong", "#probes")
            moved = found.moved[:_PROBES_NAMED]
            links = [
                Span(f"{each.item} {each.delta:+.1f}", link=case_link(result.subject, each.item)) for each in moved
            ]
            yield [fall, "against the baseline", bool(links) and small("· most on"), links]
    told = (
        *(f"{axis} regressed by" for axis in AXES),
        *(f"the rule {rule.id}," for rule in result.rules if rule.fails),
    )
    yield from (each for each in result.failures if not each.startswith(told))


def _from_and_to(result: SuiteResult, axis: Axis, found: Comparison) -> str:
    """Over the probes that were compared, which may be fewer than the axis has."""
    left_out = result.baseline.left_out if result.baseline else ()
    own = [probe for probe in result.probes if probe.axis == axis]
    means = [probe.mean for probe in own if probe.mean is not None and probe.item not in left_out]
    if len(means) != found.probes:
        return f"by {number(-found.delta)}"
    part = f" on {len(means)} of {len(own)} probes" if len(means) < len(own) else ""
    return f"from {number(fmean(means) - found.delta)} to {number(fmean(means))}{part}"


def model_differences(old: SuiteResult, new: SuiteResult) -> Iterator[str]:
    facts = {
        "model": (old.model, new.model),
        "model version": (old.model_version, new.model_version),
        "judges": (", ".join(old.judges), ", ".join(new.judges)),
        "judge version": (old.judge_version, new.judge_version),
    }
    return (f"{what}: {was} → {now}" for what, (was, now) in facts.items() if was and now and was != now)
