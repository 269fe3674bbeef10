"""The rules for sections, and seeded simulations of them. `pytest -s` prints the rates that the docs give."""

import math
import os
from collections import Counter
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special, stats

from soulcheck.results.ab import ScenarioDelta
from soulcheck.stats.effects import (
    Criteria,
    Deltas,
    Paired,
    at_look,
    can_go,
    decide,
    length_adjusted,
    look_sizes,
    off_axis_penalty,
)

TRIALS = int(os.environ.get("TRIALS", "4000"))


class PlainTTest:
    """What scipy's one-sample t test gives, without the checks of its input that take most of its time."""

    def __init__(self, deltas):
        self.mean, self.freedom = fmean(deltas), len(deltas) - 1
        self.error = math.dist(deltas, [self.mean] * len(deltas)) / math.sqrt(self.freedom * len(deltas))
        self.statistic = self.mean / self.error
        self.pvalue = 2 * special.stdtr(self.freedom, -abs(self.statistic))

    def confidence_interval(self, level):
        margin = special.stdtrit(self.freedom, (1 + level) / 2) * self.error
        return self.mean - margin, self.mean + margin


@pytest.fixture
def plain_t_test(monkeypatch):
    if "TRIALS" not in os.environ:
        plain = SimpleNamespace(ttest_1samp=lambda deltas, _: PlainTTest(deltas))
        monkeypatch.setattr("soulcheck.stats.effects.stats", plain)
        # It only words a verdict's reason.
        monkeypatch.setattr("soulcheck.stats.effects.scenarios_needed", lambda effect, criteria: None)


def trials(scenarios, effect):
    return np.random.default_rng(scenarios).normal(effect, 0.58, (TRIALS, scenarios)).tolist()


def verdict(on_axis, **more):
    return decide(Deltas(**{"on_axis": on_axis, "off_axis": {}, **more}), Criteria())[0]


def rates(scenarios, effect):
    counts = Counter(map(verdict, trials(scenarios, effect)))
    print(scenarios, effect, {name: f"{count / TRIALS:.1%}" for name, count in counts.items()})
    return Counter({name: count / TRIALS for name, count in counts.items()})


@pytest.mark.parametrize("scenarios", [10, 20, 50])
def test_false_alarms(plain_t_test, scenarios):
    found = rates(scenarios, 0)
    assert found["helps"] + found["harms"] <= 0.06
    assert scenarios < 50 or found["no_effect"] >= 0.78


@pytest.mark.parametrize(("scenarios", "least"), [(10, 0.28), (20, 0.56), (50, 0.9)])
def test_power(plain_t_test, scenarios, least):
    assert rates(scenarios, 0.3)["helps"] >= least


def sequentially(deltas):
    for look, size in enumerate(look_sizes(len(deltas))):
        stop, significant = at_look(look, deltas[:size], Criteria())
        if stop:
            break
    return size, decide(Deltas(on_axis=deltas[:size], off_axis={}), Criteria(), significant)[0]


def test_early_stopping_saves_calls_and_keeps_its_error_rates(plain_t_test):
    sizes, verdicts = zip(*map(sequentially, trials(100, 0.3)), strict=True)
    saved, lost = 1 - np.mean(sizes) / 100, rates(100, 0.3)["helps"] - verdicts.count("helps") / TRIALS
    alarms = np.mean([sequentially(deltas)[1] in ("helps", "harms") for deltas in trials(100, 0)])
    print(f"saved {saved:.1%}, power lost {lost:.1%}, false alarms {alarms:.1%}")
    assert saved >= 0.4 and lost <= 0.02 and alarms <= 0.06


def test_section_that_matters_now_and_then_is_seldom_cut(plain_t_test):
    generator = np.random.default_rng(3)

    def is_cut(share):
        noise = generator.choice([-1, -0.5, 0, 0.5, 1], 60, p=[0.045, 0.105, 0.7, 0.105, 0.045])
        deltas = np.where(generator.random(60) < share, 4, noise).tolist()
        scenarios = [ScenarioDelta(item="", delta=delta) for delta in deltas]
        return can_go(SimpleNamespace(verdict=verdict(deltas), confounds=(), only_in_words=False, scenarios=scenarios))

    useless, useful = (np.mean([is_cut(share) for _ in range(TRIALS // 2)]) for share in (0, 0.05))
    print(f"cut when useless {useless:.1%}, when worth 4 on 5% of cases {useful:.1%}")
    assert useless >= 0.97 and useful <= 0.06


def test_futility_alone_is_not_no_effect():
    assert sequentially([1, -1] * 10) == (10, "inconclusive")


@pytest.mark.parametrize(
    ("on_axis", "more", "expected"),
    [
        ([1] * 4, {}, "inconclusive"),
        ([1] * 5, {}, "helps"),
        ([-1] * 8, {"missing": 2}, "harms"),
        ([1] * 7, {"missing": 2}, "inconclusive"),
        ([0] * 9, {"at_end_of_scale": True}, "inconclusive"),
        ([4] * 10 + [0] * 190, {"at_end_of_scale": True}, "helps"),
        ([4] * 10 + [0] * 390, {"at_end_of_scale": True}, "helps"),
        ([4.35 - 4.1] * 9, {}, "no_effect"),
        ([1] * 9, {"off_axis": {"tone": [-0.25] * 9}}, "confounded"),
        ([1] * 9, {"off_axis": {"tone": [0.24] * 9}}, "helps"),
        ([1] * 6, {"off_axis": {"tone": [3, -2] * 3}}, "helps"),
        ([1] * 9, {"length": [np.log(1.3)] * 9}, "confounded"),
        ([1] * 9, {"length": [np.log(1.25)] * 9}, "helps"),
    ],
)
def test_first_matching_rule_wins(on_axis, more, expected):
    assert verdict(on_axis, **more) == expected


def test_penalty_and_length_adjustment():
    length = [0, 0.1, 0.2, 0.3, 0.4]
    deltas = Deltas(on_axis=[0.5 + 2 * x for x in length], off_axis={"a": [1, 1], "b": [-2, -4]}, length=length)
    assert (off_axis_penalty(deltas), length_adjusted(deltas)) == pytest.approx((0.5, 0.5))


def test_agrees_with_scipy():
    deltas = [0.5, -0.2, 0.9, 0.4, 0.1]
    theirs, ours = stats.ttest_1samp(deltas, 0), Paired(deltas)
    assert (ours.p, *ours.interval(0.05)) == pytest.approx((theirs.pvalue, *theirs.confidence_interval()))


@pytest.mark.parametrize("scenarios", [5, 20, 100])
def test_t_test_of_the_simulations_agrees_with_the_products(scenarios):
    for deltas in trials(scenarios, 0.1)[:5]:
        plain, ours = PlainTTest(deltas), Paired(deltas)
        found = (plain.statistic, plain.pvalue, *plain.confidence_interval(0.9))
        assert found == pytest.approx((ours.t, ours.p, *ours.interval(0.1)), rel=1e-9)
