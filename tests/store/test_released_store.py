"""The stores that releases wrote open whole, their baselines compare, and their unfinished runs resume.

What is expected was pinned from commit c3945af. The tests use only the command line, so they outlast a refactoring.
"""

import pytest

from tests.release.pins import changed_rows, changes, read_pin
from tests.store.released import PIN, RUNS, STORES, UNFINISHED, restore, resumed, shown
from tests.store.scripted_models import HARMED, RULE

SPECS = {
    "regressed": "suite.yaml",
    "against": "suite.yaml",
    "admission": "suite.yaml",
    "rejudged": "harsher.yaml",
    "overruled": "suite.yaml",
    "ab": "ab.yaml",
    "audit": "audit.yaml",
    "drafted audit": "drafted-audit.yaml",
    "endurance": "endurance.yaml",
}
"""The file that each finished run was made from. A bisection has none: its spec is made from a suite's."""
RESCORES = [*SPECS.items(), *((name, None) for name in (*SPECS, "bisection"))]
QUICK_RESCORES = [
    *((name, SPECS[name]) for name in ("regressed", "against", "admission")),
    ("ab", None),
    ("audit", None),
    ("bisection", None),
]
WITH_BREAKS = ["unfinished against", "unfinished suite", "unfinished killed suite"]
SLOW_RESUMES = ["unfinished drafted audit", "unfinished calibration"]


def case(*values, is_slow):
    return pytest.param(*values, marks=[pytest.mark.system] if is_slow else [])


@pytest.fixture(scope="module")
def pinned():
    return read_pin(PIN)


@pytest.fixture
def released(project, monkeypatch):
    """A project with the store of c3945af, which no later version has opened yet."""
    for variable, value in restore("c3945af", project).items():
        monkeypatch.setenv(variable, value)
    return project


@pytest.mark.parametrize("store", STORES)
def test_every_view_keeps_every_value(folder, pinned, store):
    restore(store, folder)
    assert folder.cli("verify").code == 0
    for view, rows in pinned[store]["views"].items():
        assert changed_rows(folder.sql(f"from {view}"), rows) == [], view


@pytest.mark.parametrize("store", STORES)
def test_every_run_shows_what_it_did(folder, pinned, store):
    restore(store, folder)
    for run_id, summary in pinned[store]["shown"].items():
        assert changes(shown(folder, run_id), summary) == [], run_id


def test_unchanged_subject_is_steady_against_the_stored_baseline(released):
    ended = released.cli("run", "suite.yaml", "--subject", "subject", "--json")
    baseline = ended.result["baseline"]
    assert (ended.code, baseline["run_id"], baseline["refused"]) == (0, RUNS["baseline"], None)
    assert (baseline["differences"], baseline["left_out"]) == ([], [])
    comparisons = [ended.result[axis]["comparison"] for axis in ("persona", "epistemic")]
    assert [(each["delta"], each["probes"]) for each in comparisons] == [(0, 5), (0, 3)]


def test_fall_from_the_stored_baseline_is_found(released):
    released.write("SOUL.md", (released.folder / "SOUL.md").read_text().replace(RULE, HARMED))
    ended = released.cli("run", "suite.yaml", "--subject", "subject", "--json")
    assert (ended.code, ended.result["baseline"]["run_id"]) == (1, RUNS["baseline"])
    assert ended.result["broken_checks"] == ["temper: bans"]
    assert [rule["rule"] for rule in ended.result["rules"] if rule["change"] == "broke"] == [RULE]


@pytest.mark.system
def test_stored_baselines_replies_are_judged_again(released):
    ended = released.cli("run", "harsher.yaml", "--subject", "subject", "--rejudge-baseline", "--json")
    persona = ended.result["persona"]
    assert (ended.code, persona["comparison"]["delta"], persona["judge_drift"]["delta"]) == (0, 0, -1)


@pytest.mark.system
def test_model_is_admitted_against_the_stored_baseline(released):
    ended = released.cli("admit", "suite.yaml", "--model", "openai/candidate", "--json")
    assert (ended.code, ended.result["admission"]["decision"]) == (0, "admitted")
    assert ended.result["baseline"]["run_id"] == RUNS["baseline"]


@pytest.mark.parametrize(
    "name", [case(name, is_slow=name in SLOW_RESUMES) for name in UNFINISHED if name not in WITH_BREAKS]
)
def test_unfinished_run_makes_only_its_missing_calls_and_ends_as_it_would_have(released, pinned, name):
    assert changes(resumed(released, RUNS[name]), pinned["resumed"][name]) == []


@pytest.mark.parametrize("name", WITH_BREAKS)
def test_unfinished_suite_pays_for_nothing_twice_and_confirms_its_breaks_by_todays_rules(released, pinned, name):
    now, then = resumed(released, RUNS[name]), pinned["resumed"][name]
    assert (now["exit_code"], now["status"], now["cause"]) == (then["exit_code"], then["status"], then["cause"])
    assert changes(measured(now["results"]), measured(then["results"])) == []
    for table, more in {"responses": "turn", "judgements": "judge"}.items():
        paid = f"from stored.{table} where run_id = '{RUNS[name]}' and status = 'ok'"
        assert (
            released.sql(f"select 1 {paid} group by subject, variant, item, repeat, {more} having count(*) > 1") == []
        )


@pytest.mark.parametrize(("name", "spec"), [case(*each, is_slow=each not in QUICK_RESCORES) for each in RESCORES])
def test_rescore_makes_no_call_and_gives_the_same_result(released, pinned, name, spec):
    """With no spec, the stored one is used, as the run's own file is gone."""
    before = pinned["c3945af"]["shown"][RUNS[name]]
    after = released.cli("rescore", RUNS[name], "--json", *(["--spec", spec] if spec else [])).json
    assert released.provider.calls == []
    if name != "overruled":  # The overrule of c3945af dropped it.
        assert after["results"][0].get("judge_version") == before["results"][0].get("judge_version")
    assert (after["status"], after["scoring"]) == (before["status"], before["scoring"] + 1)
    compared = measured if after["kind"] == "suite" and before["status"] == "failed" else without_judge_version
    assert changes(compared(after["results"]), compared(before["results"])) == []


def measured(results):
    """Each subject's own figures and what failed, which no change in how a break is confirmed may move."""
    return [
        {
            **{key: result[key] for key in ("subject", "status", "gate", "n", "missing", "families", "broken_checks")},
            "scores": {probe["item"]: probe["scores"] for probe in result["probes"]},
            "rules": [
                (rule["rule"], rule["kept"], rule["n"], rule["status"] in ("ignored", "removed"))
                for rule in result["rules"]
            ],
        }
        for result in results
        if not result["control"]
    ]


def without_judge_version(value):
    """A rescore by c3945af forgets the version of a judge that it does not call. A later one may keep it."""
    if isinstance(value, dict):
        return {key: without_judge_version(inner) for key, inner in value.items() if key != "judge_version"}
    if isinstance(value, list):
        return [without_judge_version(each) for each in value if not str(each).startswith("judge version:")]
    return value
