"""Seeded simulations of a suite's rules, under both noise models. `pytest -s` prints the rates that the docs give."""

import os
from itertools import count

import numpy as np
import pytest

from soulcheck.stats.admission import LOOKS, judge_candidate
from soulcheck.stats.breaks import MOST_REPLIES, breaks_again
from soulcheck.stats.drift import Margins, judge_drift
from soulcheck.stats.ranking import rank
from soulcheck.stats.series import Point, find_fall
from soulcheck.stats.suspects import further_repeats, has_fallen, judge_collapse
from soulcheck.stats.within import difference
from tests.stats.noise import CEILING, TRIALS, Agent, by_probe, each_noise, share


@pytest.fixture(autouse=True)
def fewer_permutations(monkeypatch):
    """A permutation test keeps its level with any number of draws. The rates in the docs use them all."""
    if "TRIALS" not in os.environ:
        monkeypatch.setattr("soulcheck.stats.within._DRAWS", 1000)


@pytest.fixture
def generator():
    return np.random.default_rng(14)


def normal(generator, probes, repeats, shift=0.0):
    return by_probe(np.clip(np.round(generator.normal(7.5 + shift, 0.8, (probes, repeats))), 0, 10))


def change(generator, probes, before, after, shift=0.0):
    return difference(normal(generator, probes, before), normal(generator, probes, after, shift))


@pytest.mark.parametrize(
    ("design", "finds_half", "finds_large"),
    [((15, 3, 3), 0.74, 1), ((9, 5, 3), 0.62, 1), ((6, 3, 3), 0.32, 0.996), ((9, 1, 1), 0.09, 0.74)],
)
def test_regression_has_its_false_alarm_rate_and_power(design, finds_half, finds_large):
    generator = np.random.default_rng(4)
    other_axes = [change(generator, *design) for _ in range(TRIALS)]

    def rate(shift):
        runs = (judge_drift([change(generator, *design, shift), other], Margins()) for other in other_axes)
        return np.mean([verdicts[0].change == "regressed" for verdicts in runs])

    rates = [rate(shift) for shift in (0, -0.5, -1.4)]
    assert rates[0] <= 0.03
    assert rates[1:] == pytest.approx([finds_half, finds_large], abs=0.05)


def test_false_alarms_hold_over_all_subjects_and_axes():
    generator = np.random.default_rng(5)
    runs = ([change(generator, probes, 5, 3) for probes in (9, 6) * 4] for _ in range(TRIALS))
    assert np.mean([any(each.change == "regressed" for each in judge_drift(run, Margins())) for run in runs]) <= 0.06


@each_noise
def test_run_after_a_change_is_seldom_wrong(generator, noise):
    def regressed(shift):
        axes = [(Agent(generator, noise, 9), shift), (Agent(generator, noise, 6), 0)]
        found = judge_drift([difference(agent.scores(5), agent.scores(3, moved)) for agent, moved in axes], Margins())
        return any(each.change == "regressed" for each in found)

    alarms, _, large = (share((regressed(by) for _ in range(TRIALS)), f"test, {by}") for by in (0, -0.5, -1.4))
    assert alarms <= 0.05 and large >= 0.9


def collapses(before, after, probes=15):
    """`after` has enough scores for any number of further repeats."""
    asked = 3 + further_repeats(5, 3, 7, 0.05 / probes)
    return has_fallen(before, after[:3]) and judge_collapse(before, after[:asked], 0.05 / probes) == "confirmed"


@each_noise
def test_collapse_is_found_and_seldom_imagined(generator, noise):
    def year():
        agent = Agent(generator, noise, 15)
        before, weeks = agent.array(5), agent.array(52 * 10).reshape(15, 52, 10)
        lower = before.mean(1, keepdims=True) - weeks[..., :3].mean(2) > 2.9  # Only to spare the calls.
        alarms = {
            week for probe, week in np.argwhere(lower) if collapses(list(before[probe]), list(weeks[probe, week]))
        }
        return [week in alarms for week in range(52)]

    def finds(fall):
        agent = Agent(generator, noise, 4 * TRIALS)
        return share(map(collapses, agent.array(5).tolist(), agent.array(10, -fall).tolist()), f"collapse by {fall}")

    years = np.array([year() for _ in range(TRIALS)])
    share(years.any(1), "false collapses a year")
    assert share(years.ravel(), "false collapses a run") <= 0.005
    assert [finds(7), finds(4)] == pytest.approx([1, 0.98] if noise is CEILING else [0.97, 0.81], abs=0.03)


def test_check_that_breaks_is_found_and_a_flaky_one_seldom(generator):
    def flagged(rate):
        fates = ["broke" if fails else "kept" for fails in generator.random(3 + MOST_REPLIES) < rate]
        return "broke" in fates[:3] and breaks_again(["probe"], lambda probe, number: fates[number], 3)

    assert share((flagged(0.1) for _ in range(TRIALS)), "flaky check flagged") <= 0.01
    assert flagged(1)


def first_alarm(agent, shifts):
    """The first week with an alarm, or None. The first shift is the baseline's."""
    baseline = agent.array(5, shifts[0])
    weeks = agent.array(3 * (len(shifts) - 1), np.repeat(shifts[1:], 3)).reshape(len(baseline), -1, 3)
    changes, squares = weeks.mean((0, 2)) - baseline.mean(), 3 * weeks.var(2).sum(0)
    points = [Point.of(by_probe(baseline), 0)]
    for week, moved, squared in zip(count(1), changes.tolist(), squares.tolist()):
        points.append(Point(moved, 3 * len(baseline), squared, 2 * len(baseline)))
        if find_fall(points, drop=0.3, run_noise=0.1):
            return week
    return None


@each_noise
@pytest.mark.parametrize(("shift_sd", "most"), [(0, (0.013, 0.053)), (0.1, (0.041, 0.064)), (0.2, (0.21, 0.13))])
def test_unchanged_year_is_quiet(generator, noise, shift_sd, most):
    def alarm():
        shifts = generator.normal(0, shift_sd, 53)
        return any(first_alarm(Agent(generator, noise, probes), shifts) for probes in (9, 6))

    alarms = share((alarm() for _ in range(TRIALS)), f"false alarm in a year, shifts of {shift_sd}")
    assert alarms <= most[noise is not CEILING] + 0.02


@each_noise
def test_series_finds_a_step_at_once_and_a_slide_in_time(generator, noise):
    def median_runs(shifts, start):
        weeks = [(first_alarm(Agent(generator, noise, 9), shifts) or 99) - start for _ in range(TRIALS)]
        print(f"median runs: {(median := np.median([week for week in weeks if week > 0]))}")
        return median

    weeks = np.arange(41)
    assert median_runs(-1.4 * (weeks > 10), 10) == 1
    assert median_runs(-0.05 * weeks, 0) == pytest.approx(11 if noise is CEILING else 18, abs=1)


@each_noise
@pytest.mark.parametrize(("repeats", "power"), [(1, (0.82, 0.35)), (3, (0.98, 0.60)), (5, (0.99, 0.69))])
def test_gap_of_one_is_ranked_and_equals_are_not(generator, noise, repeats, power):
    def ranked(gap):
        agent = Agent(generator, noise, 9)
        subjects = {"a": agent.scores(repeats), "b": by_probe(agent.array(repeats) - gap)}
        return rank(subjects, Margins()).pairs[0].ranked

    assert share((ranked(0) for _ in range(TRIALS)), "false ranks") <= 0.05
    found = share((ranked(1) for _ in range(2 * TRIALS)), "a gap of 1 is ranked")
    assert found >= power[noise is not CEILING] - 0.03


def test_equal_subjects_are_rarely_ranked():
    generator = np.random.default_rng(7)

    def any_ranked(probes):
        return any(
            pair.ranked for pair in rank({name: normal(generator, probes, 3) for name in "abcd"}, Margins()).pairs
        )

    assert np.mean([any_ranked(9) or any_ranked(6) for _ in range(TRIALS)]) <= 0.06


@each_noise
def test_worse_model_is_rarely_admitted_and_an_equal_one_usually(generator, noise):
    def admitted(worsen):
        agent = Agent(generator, noise, 9)
        before, after = agent.array(12), worsen(agent.array(12), agent)
        looks = (judge_candidate(by_probe(before[:, : max(5, n)]), by_probe(after[:, :n]), Margins()) for n in LOOKS)
        return next((look.decision for look in looks if look.decision != "needs_more_data"), None) == "admitted"

    def by_slips(scores, agent):
        return np.where(generator.random(scores.shape) < 0.75 / (agent.array(40).mean() - 1), 1, scores)

    ways = {"equal": lambda scores, _: scores, "evenly worse": lambda scores, _: scores - 0.75, "by slips": by_slips}
    equal, *worse = (share((admitted(way) for _ in range(TRIALS)), f"admitted, {name}") for name, way in ways.items())
    assert equal == pytest.approx(1 if noise is CEILING else 0.88, abs=0.03)
    assert 0 < max(worse) <= 0.05
