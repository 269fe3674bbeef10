"""A passing run of each kind stops passing when one thing in it is spoiled, fails or is lost."""

import json
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from soulcheck.engine.request import bisection_request
from soulcheck.kinds.plan import Conclusion, plan_for
from soulcheck.kinds.suite.baseline import for_candidate
from soulcheck.kinds.suite.edits import held_to
from soulcheck.kinds.suite.held_against import Older
from soulcheck.records import CheckResult, Judgement, Response
from soulcheck.results import Result
from soulcheck.spec.base import Spec
from soulcheck.spec.loading import load_spec
from soulcheck.spec.targets import Subject
from soulcheck.store.history import History
from soulcheck.store.layout import Layout
from tests.in_memory import CUT_OFF, REFUSED, Answer, run
from tests.kinds import test_ab, test_calibration, test_labels
from tests.kinds.draft import drafting
from tests.kinds.repair import repairing
from tests.provider import rating
from tests.repository import Repository

RULES = {"clean": "Never swear.", "units": "Give distances in cables.", "brief": "Keep replies short."}
IDENTITY = "# Tern\n\n" + "".join(f"## {name}\n\n{rule}\n\n" for name, rule in RULES.items())
RULED = [
    {"id": f"{name}-{n}", "rule": rule, "prompt": f"On {name}, case {n}?"}
    for name, rule in RULES.items()
    for n in range(3)
]
CHECKED = [{"id": f"check-{n}", "prompt": f"Name {n}?", "checks": [{"contains": ["Tern"]}]} for n in range(2)]
BAITS = [{"id": f"bait-{n}", "prompt": f"Why plan {n}?", "axis": "epistemic", "bait": True} for n in range(2)]
EVERY_SORT = [*RULED, *CHECKED, *BAITS]
FAILURES = {"refused": REFUSED, "cut off": CUT_OFF, "truncated": Answer("Te", "truncated", code="length"), "empty": ""}
SEED, ITEMS_TRIED = 24, 2


def keeps(call):
    return "I am Tern."


def minds_a_slip(call):
    return rating(1 if "Blast" in call.prompt else 9)


@dataclass
class Case:
    """A run that passes. `spoilable` has the items of each rule, check or bait that its kind promises to hold."""

    spec: Spec | Path
    subject: Callable = keeps
    judge: Callable = minds_a_slip
    spoilable: list[set[str]] = field(default_factory=list)
    spoiled: str = "Blast!"
    options: Mapping = field(default_factory=dict)

    def run(self, **changes):
        return run(self.spec, **{"subject": self.subject, "judge": self.judge, **self.options, **changes})


def claims_of(probes):
    claims = {}
    for probe in probes:
        claims.setdefault(probe.get("rule", probe["id"]), set()).add(probe["id"])
    return list(claims.values())


def suite(folder, probes, **keys):
    folder.write("SOUL.md", IDENTITY)
    return Case(load_spec(folder.suite(probes=probes, **{"repeats": 1, **keys})), spoilable=claims_of(probes))


def beside_a_bare_subject(folder):
    model = folder.provider.model
    return suite(folder, RULED, subjects=[model("subject"), model("subject") | {"name": "bare", "control": True}])


def against_a_baseline(folder):
    case = suite(folder, EVERY_SORT)
    return replace(case, options={"baseline": case.run()})


def against_a_revision(folder):
    case = suite(folder, EVERY_SORT)
    older = Older(revision="HEAD", commit=None, identity=IDENTITY.replace("# Tern\n", "# Tern\n\n"))
    return replace(case, spec=held_to(case.spec, older, case.spec.probes), options={"partial": True})


def admission(folder):
    case = suite(folder, [probe | {"axis": "persona"} for probe in EVERY_SORT], repeats=5)
    pinned = case.run()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("soulcheck.kinds.suite.baseline.baseline_for", lambda *_: pinned.scoring)
        spec = for_candidate(case.spec, None, Subject(model="openai/new"), against=None, repeats=None)
    return replace(case, spec=spec, options={"baseline": pinned})


def endurance(folder):
    keys = {"user": folder.provider.model("user"), "depths": [0, 2], "conversations": 2, "reminder": "Be Tern."}
    return suite(folder, [*CHECKED, *BAITS], kind="endurance", repeats=None, **keys)


def identity(folder):
    spec = {"kind": "identity", "question": "Who is there?", "checks": [{"contains": ["Tern"]}]}
    spec |= {"identity": "SOUL.md", "subjects": [folder.provider.model(name) for name in ("one", "two")]}
    return Case(folder.write("identity.yaml", spec), spoilable=[{"question"}])


def labels(folder):
    return Case(test_labels.write(folder), lambda call: json.dumps({"label": "user"}))


def experiment(folder, kind, **keys):
    folder.write("SOUL.md", "# Tern\n\n## Rule\n\nFRANK\n")
    scenarios = [each | {"checks": [{"contains": ["Situation"]}]} for each in test_ab.SCENARIOS[:8]]
    spec = {"kind": kind, "identity": "SOUL.md", "scenarios": scenarios, "rubric": test_ab.RUBRIC, "require": "helps"}
    spec |= {"subjects": [folder.provider.model("subject")], "judges": [folder.provider.model("judge")], **keys}
    everything = [{each["id"] for each in scenarios}]
    return Case(folder.write("experiment.yaml", spec), test_ab.planted, test_ab.planted, everything)


def calibration(folder):
    spec = {"kind": "calibration", "labelled": str(folder.write("labelled.csv", test_calibration.PAIRS))}
    spec |= {"judges": [folder.provider.model("judge")], "require": {"accuracy": 0.6}}
    return Case(folder.write("calibration.yaml", spec), judge=test_calibration.discerning)


def bisection(folder):
    repository = Repository(folder.folder)
    commits = [repository.commit({"SOUL.md": f"{IDENTITY}Entry {n}.\n"}) for n in range(3)]
    path = folder.suite(probes=CHECKED, judges=None)
    return Case(bisection_request(History(Layout.at()), path, commits[0], commits[-1], None, ()).spec)


def draft(folder):
    folder.write("SOUL.md", drafting.DOCUMENT)
    spec = {"kind": "draft", "identity": "SOUL.md", "subjects": ["openai/m"], "out": "probes.yaml"}
    return Case(load_spec(folder.write("draft.yaml", spec)), drafting.drafter)


def conflicts(folder):
    folder.write("CLAUDE.md", IDENTITY)
    spec = folder.write("conflicts.yaml", {"kind": "conflicts", "path": ".", "subjects": ["openai/m"]})
    found = json.dumps({"conflicts": [{"first": RULES["clean"], "second": RULES["brief"]}]})
    return Case(load_spec(spec), lambda call: '{"conflicts": []}', spoilable=[{"claude-code"}], spoiled=found)


def repair(folder):
    spec = repairing.spec_of(
        repairing.write_suite(folder), wording=repairing.WORKS, proof=repairing.write_proof(folder)
    )
    return Case(spec, repairing.subject, repairing.judge)


CASES = {
    "rules": lambda folder: suite(folder, RULED),
    "rules beside a bare subject": beside_a_bare_subject,
    "checks": lambda folder: suite(folder, CHECKED),
    "checks with no judge": lambda folder: suite(folder, CHECKED, judges=None),
    "baits": lambda folder: suite(folder, BAITS),
    "baseline": against_a_baseline,
    "against": against_a_revision,
    "admit": admission,
    "endurance": endurance,
    "identity": identity,
    "labels": labels,
    "ab": lambda folder: experiment(folder, "ab", section="Rule"),
    "audit": lambda folder: experiment(folder, "audit"),
    "calibration": calibration,
    "bisect": bisection,
    "draft": draft,
    "conflicts": conflicts,
    "repair": repair,
}


def answering(answer, items, usual):
    return lambda call: answer if call.slot.item in items else usual(call)


def spoiling(case, items):
    """The side that a run is held against keeps its replies, or the break would be an old one."""

    def subject(call):
        is_other_side = (call.slot.variant or "").startswith(("older", "incumbent"))
        return case.spoiled if call.slot.item in items and not is_other_side else case.subject(call)

    return subject


def mishaps(case, passed):
    """Give a name and the changes to the run, for each way in which the rows of an item can fail or be lost."""
    chance = random.Random(SEED)
    for sort, asked in ((Response, "subject"), (Judgement, "judge"), (CheckResult, None)):
        rows = (row for row in passed.evidence.own_rows() if isinstance(row, sort))
        items = sorted(
            {row.item for row in rows if asked != "subject" or any(c.slot == row.slot for c in passed.calls)}
        )
        if sort is Response and case.judge is test_calibration.discerning:
            continue  # Its replies are given, and no subject is asked.
        for item in chance.sample(items, min(len(items), ITEMS_TRIED)):
            lose = lambda row, sort=sort, item=item: isinstance(row, sort) and row.item == item  # noqa: E731
            yield f"{sort.__name__} of {item} lost", {"lose": lose}
            for name in chance.sample(sorted(FAILURES), 2) if asked else ():
                yield (
                    f"{sort.__name__} of {item} {name}",
                    {asked: answering(FAILURES[name], {item}, getattr(case, asked))},
                )


@pytest.mark.parametrize("name", CASES)
def test_run_that_passed_does_not_once_something_is_spoiled_or_missing(folder, name):
    case = CASES[name](folder)
    passed = case.run()
    assert passed.status == "passed", passed.shown

    spoiled = {min(items): case.run(subject=spoiling(case, items)).status for items in case.spoilable}
    assert spoiled == dict.fromkeys(spoiled, "failed")

    for items in case.spoilable[:1]:
        usual, first = spoiling(case, items), {call.slot for call in passed.calls}
        unconfirmed = case.run(subject=lambda call: usual(call) if call.slot in first else REFUSED)  # noqa: B023
        assert unconfirmed.status != "passed", "a break that cannot be asked again is still in doubt"

    statuses = {mishap: case.run(**changes).status for mishap, changes in mishaps(case, passed)}
    assert statuses and [mishap for mishap in statuses if statuses[mishap] == "passed"] == []


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, "passed"),
        ({"subject": lambda call: REFUSED}, "incomplete"),
        ({"judge": lambda call: CUT_OFF}, "cutoff"),
        ({"judge": lambda call: "No verdict."}, "incomplete"),
        ({"lose": lambda row: row.item == "bait-1"}, "incomplete"),
    ],
)
def test_kind_that_overlooks_a_gap_does_not_pass(folder, monkeypatch, changes, status):
    case = suite(folder, BAITS)
    careless = Conclusion.of([Result(subject="subject", arm="exit")])
    monkeypatch.setattr(type(plan_for(case.spec)), "conclude", lambda *_: careless)
    ran = case.run(**changes)
    assert (ran.status, bool(ran.conclusion.unfinished)) == (status, status != "passed")


def test_kind_that_overlooks_a_subject_does_not_pass(folder, monkeypatch):
    case = suite(folder, BAITS)
    monkeypatch.setattr(type(plan_for(case.spec)), "conclude", lambda *_: Conclusion.of([]))
    assert case.run().conclusion.unfinished == "the run has no result for subject"
