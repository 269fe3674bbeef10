"""Seeded simulations of a rule's status and of blaming an edit. `pytest -s` prints the rates that the docs give.

A rule has a chance of being kept in each situation, drawn from a beta distribution with the rule's mean and an ICC.
"""

import os
import random
from statistics import fmean

import pytest

from soulcheck.stats.breaks import Lacks, bare_breaks, breaks_again, compare_pairs, has_worsened

TRIALS = max(int(os.environ.get("TRIALS", "0")), 2000)
JUDGES = {"good": (0.02, 0.05), "flaky": (0.10, 0.10)}
"""How often each calls a kept reply broken, and a broken one kept."""


def situations(chance, mean, icc=0.5, probes=10):
    size = 1 / icc - 1
    return {f"p{n}": 1 if mean == 1 else chance.betavariate(mean * size, (1 - mean) * size) for n in range(probes)}


class Side:
    """A side gives only the replies that it has been asked for, as in a run."""

    def __init__(self, chance, keeping, judge):
        self.chance, self.keeping, self.judge, self.replies = chance, keeping, JUDGES[judge], {}

    def ask(self, probe, number):
        assert (probe, number) not in self.replies
        is_kept = self.chance.random() < self.keeping[probe]
        is_misread = self.chance.random() < self.judge[not is_kept]
        self.replies[probe, number] = "kept" if is_kept != is_misread else "broke"
        return self.replies[probe, number]

    def read(self, probe, number):
        return self.replies.get((probe, number))

    def suspects(self):
        return [probe for probe in self.keeping if self.ask(probe, 0) == "broke"]


def settled(test, *sides):
    while isinstance(found := test(), Lacks):
        for side in sides:
            for reply in found.replies:
                side.ask(*reply)
    return found


def status(own, bare):
    suspects = own.suspects()
    if settled(lambda: breaks_again(suspects, own.read, 1), own):
        return "broken"
    return "needed" if settled(lambda: bare_breaks(list(bare.keeping), bare.read), bare) else "default"


def lead(older, newer):
    suspects = newer.suspects()
    return settled(lambda: compare_pairs(suspects, older.read, newer.read, 1), older, newer)


def simulated(decide, draw, judge):
    chance = random.Random(24)
    pairs = [[Side(chance, keeping, judge) for keeping in draw(chance)] for _ in range(TRIALS)]
    return [decide(*pair) for pair in pairs], fmean(len(one.replies) + len(other.replies) for one, other in pairs)


def within(rate):
    """A false alarm is held ten times closer than other rates."""
    return pytest.approx(rate, abs=0.002 if min(rate, 1 - rate) <= 0.002 else 0.03)


@pytest.mark.parametrize("judge", JUDGES)
@pytest.mark.parametrize(
    ("kept", "bare", "icc", "green", "needed", "replies"),
    [
        (1, 0.1, 0.5, (1, 0.999), (1, 1), (14, 18)),
        (1, 0.75, 0.5, (1, 0.999), (0.86, 0.87), (20, 25)),
        (1, 1, 0.5, (1, 0.999), (0, 0.02), (21, 28)),
        (0.9, 0.1, 0.5, (0.54, 0.53), None, (19, 23)),
        (0.75, 0.1, 0.5, (0.15, 0.15), None, (21, 23)),
        (0.66, 0.1, 0.05, (0.25, 0.17), None, (31, 31)),
        (0.5, 0.1, 0.5, (0.01, 0.01), None, (18, 19)),
    ],
)
def test_rule_gets_its_status(judge, kept, bare, icc, green, needed, replies):
    found, mean = simulated(status, lambda chance: [situations(chance, rate, icc) for rate in (kept, bare)], judge)
    is_green, is_needed, column = 1 - found.count("broken") / TRIALS, found.count("needed") / TRIALS, judge == "flaky"
    print(f"\n{kept} / {bare}, {judge}: green {is_green:.2%}, needed {is_needed:.1%}, {mean:.1f} replies")
    assert is_green == within(green[column]) and mean <= 1.05 * replies[column]
    assert needed is None or is_needed == pytest.approx(needed[column], abs=0.03)


@pytest.mark.parametrize("judge", JUDGES)
@pytest.mark.parametrize(
    ("before", "after", "probes", "blamed", "replies"),
    [
        (1, 1, 3, (0, 0), (4, 7)),
        (0.75, 0.75, 10, (0.002, 0.001), (26, 27)),
        (1, 0.75, 10, (0.79, 0.52), (37, 41)),
        (1, 0.5, 10, (0.97, 0.84), (35, 41)),
        (1, 0.5, 3, (0.78, 0.68), (24, 28)),
        (1, 0.1, 3, (0.99, 0.97), (21, 26)),
    ],
)
def test_edit_is_blamed_for_what_it_broke(judge, before, after, probes, blamed, replies):
    def draw(chance):
        older = situations(chance, before, probes=probes)
        return older, older if before == after else situations(chance, after, probes=probes)

    found, mean = simulated(lead, draw, judge)
    rate, column = found.count("broke") / TRIALS, judge == "flaky"
    print(f"\n{before} -> {after}, {probes} probes, {judge}: blamed {rate:.2%}, {mean:.1f} replies")
    assert rate <= blamed[column] + 0.002 if before == after else rate >= blamed[column] - 0.03
    assert mean <= 1.3 * replies[column]


def test_no_reply_is_asked_for_that_the_verdict_does_not_read():
    chance = random.Random(1)
    for _ in range(300):
        side, read = Side(chance, situations(chance, 0.6), "flaky"), set()
        suspects = side.suspects()

        def noting(*reply, side=side, read=read):
            read.add(reply)
            return side.read(*reply)

        settled(lambda suspects=suspects, noting=noting: breaks_again(suspects, noting, 1), side)
        assert read == {reply for reply in side.replies if reply[1]}


def test_reply_to_which_the_rule_did_not_apply_counts_for_nothing():
    assert breaks_again(["p"], lambda probe, number: "broke" if number % 3 == 0 else "idle", 1) is True
    assert breaks_again(["p"], lambda probe, number: "idle", 1) is False


@pytest.mark.parametrize(("before", "after", "worse"), [(1, 9, True), (4, 6, False), (5, 10, False), (0, 4, False)])
def test_known_rule_has_worsened_only_from_slipping_to_plainly_ignored(before, after, worse):
    assert has_worsened(*(["broke"] * breaks + ["kept"] * (10 - breaks) for breaks in (before, after))) is worse
