from itertools import combinations

import pytest
from scipy import stats

from soulcheck.stats.drift import Margins, judge_drift
from soulcheck.stats.multiple import holm
from soulcheck.stats.ranking import rank
from soulcheck.stats.series import Point, find_fall
from soulcheck.stats.suspects import exact_p_lower, further_repeats
from soulcheck.stats.within import difference


def battery(scores, probes=6):
    return {f"p{n}": scores for n in range(probes)}


def verdict(before, after):
    return judge_drift([difference(before, after)], Margins())[0]


def test_one_probe_agrees_with_scipy():
    before, after = [7, 8, 9, 8, 7.5], [6, 7.5, 5]
    found = difference({"p": before}, {"p": after})
    exact = stats.permutation_test((after, before), lambda a, b: a.mean() - b.mean(), alternative="less")
    assert found.p_lower == pytest.approx(exact.pvalue)
    assert found.bounds(0.975) == pytest.approx(tuple(stats.ttest_ind(after, before).confidence_interval()))


def test_holm():
    assert holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])


@pytest.mark.parametrize(
    ("after", "change"), [(8.7, "regressed"), (8.71, "steady"), (9.0, "steady"), (9.3, "improved")]
)
def test_drop_is_compared_with_a_tolerance(after, change):
    assert verdict(battery([9.0] * 3), battery([after] * 3)).change == change


def test_too_little_data_says_how_many_repeats_would_do():
    for before in (battery([8]), battery([8, 8], probes=1)):
        drift = verdict(before, before)
        assert (drift.change, drift.repeats_needed) == ("insufficient_data", 3)


def test_order_of_rows_changes_nothing():
    before, after = ({f"p{n}": [7 + n * k % 3 for k in (1, 2, j)] for n in range(9)} for j in (3, 4))
    backwards = {probe: scores[::-1] for probe, scores in reversed(after.items())}
    assert difference(before, after) == difference(before, backwards)


def test_gap_no_wider_than_the_noise_floor_is_a_tie():
    ranking = rank({"a": battery([9.0, 9.0, 8.5], 30), "b": battery([8.6, 8.6, 8.1], 30)}, Margins())
    assert ranking.pairs[0].tied and ranking.pairs[0].p < 0.05 and ranking.ranks("a") == ranking.ranks("b") == (1, 2)


def test_at_one_repeat_the_test_alone_decides():
    ranking = rank({"a": battery([9.2], 9), "b": battery([0.1], 9)}, Margins())
    assert (ranking.noise_floor, ranking.ranks("a")) == (None, (1, 1))


def test_large_gap_on_too_little_data_is_no_tie():
    (pair,) = rank({"a": battery([9.2], 3), "b": battery([0.1], 3)}, Margins()).pairs
    assert (pair.ranked, pair.tied, pair.repeats_needed) == (False, False, 3)


def test_erratic_subject_does_not_tie_the_others():
    ranking = rank({"a": battery([9, 9, 9]), "b": battery([8, 8, 8]), "wild": battery([1, 9, 5])}, Margins())
    assert ranking.noise_floor == 8 and ranking.pairs[0].ranked


@pytest.mark.parametrize(
    ("before", "after"), [([9, 9, 8, 4, 9], [2, 9, 3, 4, 4, 0]), ([8.5, 25 / 3, 7.1], [25 / 3, 2, 7.1, 0]), ([5], [5])]
)
def test_exact_p_agrees_with_listing_every_split(before, after):
    sums = [sum(chosen) for chosen in combinations([*before, *after], len(after))]
    assert exact_p_lower(before, after) == pytest.approx(sum(each <= sum(after) + 1e-9 for each in sums) / len(sums))


@pytest.mark.parametrize(("before", "confirm", "more"), [(5, 7, 7), (3, 7, 11), (2, 7, 7), (3, 0, 0), (5, 25, 25)])
def test_further_repeats_rise_to_what_the_level_needs(before, confirm, more):
    assert further_repeats(before, 3, confirm, 0.05 / 32) == more


def series(*changes, regressed=()):
    points = [Point(change, 27, 9, 18, place in regressed) for place, change in enumerate([0, *changes])]
    return find_fall(points, drop=0.3, run_noise=0.1)


def test_series_names_the_runs_that_are_lower():
    assert series(0, 0, 0, -0.5) is None
    assert (series(0, 0, 0, -0.5, -0.5, -0.5).runs, series(0, 0, -1.4).runs) == (3, 1)


def test_series_forgets_a_regression_that_is_over_and_a_gain_that_is_lost():
    assert series(*[-1.4] * 30, -0.35, regressed=range(1, 31)) is None
    assert series(0, -5, 0, 0, -1.4, regressed=[2]).runs == 1
    assert series(*[1.5] * 10, 0) is None
