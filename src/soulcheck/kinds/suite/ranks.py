"""The substrate matrix: where each subject stands among those of its arm."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from soulcheck.records import AXES, Axis
from soulcheck.results.suite import Gap, Standing, SuiteResult
from soulcheck.stats.drift import Margins
from soulcheck.stats.means import exceeds
from soulcheck.stats.ranking import Pair, Sweeps, rank


def sweeps_of(result: SuiteResult, axis: Axis) -> Sweeps:
    return {probe.item: probe.scores for probe in result.probes if probe.axis == axis}


def with_standings(results: Sequence[SuiteResult], margins: Margins) -> list[SuiteResult]:
    """Arms are never ranked against each other, and a control or a subject that was cut off is not ranked at all."""
    standings: dict[str, list[Standing]] = {result.subject: [] for result in results}
    families = {probe.item: probe.family for probe in results[0].probes}
    for arm in dict.fromkeys(result.arm for result in results):
        for axis in AXES:
            peers = [
                r for r in results if r.arm == arm and not (r.cut_off or r.control) and r.on(axis).mean is not None
            ]
            ranking = rank({peer.subject: sweeps_of(peer, axis) for peer in peers}, margins)
            for name, spread in ranking.spreads.items():
                best, worst = ranking.ranks(name)
                gaps = tuple(_gap(pair, families) for pair in ranking.pairs if pair.ahead == name)
                floor = ranking.noise_floor
                standing = Standing(
                    axis=axis, spread=spread, noise_floor=floor, rank_best=best, rank_worst=worst, gaps=gaps
                )
                standings[name].append(standing)
    return [replace(result, standings=tuple(standings[result.subject])) for result in results]


def _gap(pair: Pair, families: dict[str, str]) -> Gap:
    by_family: dict[str, list[float]] = {}
    for probe, gap in pair.by_probe.items():
        by_family.setdefault(families[probe], []).append(gap)
    means = {family: fmean(gaps) for family, gaps in by_family.items()}
    # A gap sits in the families where it is at least half as wide as it is overall.
    where = sorted((family for family, gap in means.items() if exceeds(gap, pair.gap / 2)), key=lambda f: -means[f])
    return Gap(
        over=pair.behind,
        gap=pair.gap,
        p=pair.p,
        ranked=pair.ranked,
        every_sweep=pair.every_sweep,
        families=tuple(where),
        floor=pair.floor,
        tied=pair.tied,
        repeats_needed=pair.repeats_needed,
    )
