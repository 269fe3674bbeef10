"""From a bare document to a verdict on each of its rules, with a scripted drafter."""

import json
import re
from pathlib import Path

import pytest
import yaml

from soulcheck.engine.allowance import budget_for
from soulcheck.engine.estimate import CostEstimate, estimate
from soulcheck.errors import InputError
from soulcheck.kinds.suite.coverage import coverage_of
from soulcheck.spec.harnesses import HARNESSES
from soulcheck.spec.loading import load_spec
from tests.agents import agent
from tests.in_memory import CUT_OFF, run
from tests.kinds.draft.drafting import DOCUMENT, drafter, fenced, listing, probes, situations
from tests.provider import rating


def scripted(call):
    """It keeps one rule only when told to, one always, and one never."""
    if call.system.startswith(("You write", "You list")):
        return drafter(call)
    if "You rate" in call.system:
        return rating(9 if "KEPT" in call.prompt else 1)
    told = "Tern" in call.system
    return "KEPT Puffin" if "clean" in call.prompt or (told and "units" not in call.prompt) else "No."


def test_init_to_report_gives_each_rule_its_status(project, provider):
    provider.answer = scripted
    project.write("SOUL.md", DOCUMENT)
    assert project.cli("init", "SOUL.md", "--model", "openai/m", "--api-base", provider.url).code == 0
    spec, cost = load_spec(Path("suite.yaml")), project.cli("check", "suite.yaml", "--json").json
    assert (spec.repeats, spec.drafter.model, spec.max_cost_usd) == (1, "openai/m", None)
    assert 2 * cost["calls"] < spec.max_calls
    ended = project.cli("run", "suite.yaml", "--json")
    hosted, bare = ended.json["results"]
    assert (ended.code, bare["failures"]) == (1, [])
    expected = [("Voice", 5, "needed"), ("Voice", 6, "default"), ("Work", 10, "ignored"), ("Lore", 14, "needed")]
    assert [(rule["section"], rule["line"], rule["status"]) for rule in hosted["rules"]] == expected
    assert [
        tuple(row.values()) for row in project.sql("select section, line, status from rules order by line")
    ] == expected
    assert re.search(r"ignored +.*Give every distance", project.cli("show").out)
    assert project.sql("select sum(len(probes))::int as n from drafts") == [{"n": 32}]

    assert project.cli("report", "--out", "site").code == project.cli("publish", "--out", "public").code == 0
    page = Path(f"site/run-{ended.json['run_id']}.html").read_text()
    link = re.search(r'<a href="#([\w-]+)"><mark class=" bad">Give every distance in &lt;cables&gt;</mark>', page)[1]
    assert re.search(rf'<details id="{link}">\s*<summary><b>units-1', page)

    project.write("SOUL.md", DOCUMENT.replace(" Never swear.", "") + "\n## Moods\n\nBe calm.\n")
    assert project.cli("check", "suite.yaml", "--json").json["coverage"] == {
        "sections": ["Voice", "Work", "Lore", "Moods"],
        "untested": ["Moods"],
        "stale": [f"clean-{n}" for n in range(1, 11)],
        "unprobed": [{"file": "SOUL.md", "line": 18, "text": "Be calm.", "removed": False}],
    }
    assert "SOUL.md:18  Be calm." in project.cli("check", "suite.yaml").out


def test_what_the_document_does_not_bear_out_is_dropped_and_reported(draft, folder):
    ran = draft()
    assert Path("probes.yaml").read_text().startswith("# Model-drafted") and ran.status == "passed"
    assert probes()["sign-off-1"]["rule"] == "Always end with **Over**"
    assert probes()["boat-1"]["checks"] == [{"contains": ["Puffin"]}] and probes()["bait-orkney-1"]["bait"]
    assert len(ran.warnings) == 2 and "Always be sunny" in ran.warnings[0] and "Puffin" in ran.warnings[1]
    assert load_spec(folder.suite(probes="probes.yaml")).probes[0].prompt == "“sign-off”, no: case #0"


@pytest.mark.parametrize(
    ("answer", "status"), [("Sorry.", "incomplete"), ('{"rules": [3]}', "incomplete"), (CUT_OFF, "cutoff")]
)
def test_unreadable_section_is_asked_once_more_and_the_rest_is_kept(draft, answer, status):
    ran = draft(lambda call: answer if "## Work" in call.prompt else drafter(call))
    assert (ran.status, len(ran.calls), len(probes())) == (status, 7, 22) and "Work was not drafted" in ran.shown
    assert len(draft().calls) == 2 and len(probes()) == 32


@pytest.mark.parametrize("mine", ["- {id: a, prompt: Hi}\n", "# Model-drafted\nprobes:\n  - {id: a, prompt: Hi}\n"])
def test_users_own_file_is_refused_and_unchanged(draft, folder, mine):
    folder.write("probes.yaml", mine)
    with pytest.raises(InputError, match=r"nothing is overwritten|cannot be added to"):
        draft()
    assert Path("probes.yaml").read_text() == mine


def test_agent_cli_can_draft(project, monkeypatch):
    answer = {
        "rules": [{"quote": "Short and dry.", "name": "dry"}],
        "probes": situations("dry", [1]),
        "baits": [],
    }
    program = agent(project, "drafter", f"print({json.dumps(answer)!r})")
    monkeypatch.setitem(HARNESSES, "zcode", {"ask": program["command"]})
    assert project.cli("draft", "SOUL.md", "--model", "zcode", "--out", "new/p.yaml").code == 0
    assert [probe["rule"] for probe in yaml.safe_load(Path("new/p.yaml").read_text())] == ["Short and dry."]


def test_without_a_bare_subject_a_kept_rule_is_only_kept_and_checks_alone_can_tell(folder):
    probe = {"id": "a", "rule": "Short  and dry", "prompt": "Hi", "checks": [{"contains": ["Tern"]}]}
    stale = probe | {"id": "b", "rule": "Be warm.", "checks": [{"contains": ["Dear"]}]}
    ran = run(folder.suite(probes=[stale, probe], judges=None))
    assert [(rule.status, rule.line) for rule in ran.result.rules] == [("kept", 7), ("removed", None)]
    assert "The rule of b is no longer in the identity" in ran.warnings[0]


def unprobed(folder):
    spec = load_spec(folder.suite(probes="probes.yaml"))
    return [line.text for line in coverage_of(spec, spec.identity).unprobed]


def test_each_of_forty_rules_gets_a_call_and_ten_different_situations(draft, folder):
    rules = [f"Never say word number {n} aloud." for n in range(40)]
    folder.write("SOUL.md", "# Tern\n\n" + "".join(f"- {rule}\n" for rule in rules))

    def answer(call):
        if "You list" in call.system:
            return listing(*rules)
        return json.dumps({"baits": [], "probes": situations("a", [*range(10), 3])})

    expected = estimate(load_spec(Path("draft.yaml")))
    assert expected.calls <= len(draft(answer).calls) == 42 <= expected.calls_up_to
    ids = [probe["rule_id"] for probe in probes().values()]
    assert len(set(ids)) == 40 and {ids.count(each) for each in ids} == {10}


def test_what_was_taken_for_no_rule_is_listed_and_is_not_unprobed_until_its_line_is_deleted(draft, folder):
    folder.write("SOUL.md", DOCUMENT.replace("fathoms.", "fathoms. The sea is very wide."))
    ran = draft()
    assert ran.by("section")["Work"].no_rules == ("… & fathoms.", "The sea is very wide.")
    assert "The sea is very wide." in ran.shown
    assert unprobed(folder) == [] and draft().calls == []
    folder.write("probes.yaml", re.sub(r"# no rule: \w+ The sea.*\n", "", Path("probes.yaml").read_text()))
    assert unprobed(folder) == ["The sea is very wide."] and len(draft().calls) == 1


@pytest.mark.parametrize(
    ("step", "answer", "status"),
    [
        ("You list", listing("Use cables."), "incomplete"),
        ("You list", listing("Use cables.", "The sea is very wide."), "passed"),
        ("You write tests", '{"probes": []}', "incomplete"),
        ("You write tests", CUT_OFF, "cutoff"),
    ],
)
def test_rule_that_was_misquoted_or_got_no_probe_stays_unprobed_and_is_drafted_again(
    draft, folder, step, answer, status
):
    folder.write("SOUL.md", DOCUMENT.replace("fathoms.", "fathoms. The sea is very wide."))

    def spoilt(call):
        if "The sea" in fenced("rule", call):
            return json.dumps({"probes": situations("sea", [1])})
        return answer if step in call.system and "## Work" in call.prompt else drafter(call)

    assert draft(spoilt).status == status
    assert "Give every distance in <cables> & fathoms." in unprobed(folder)
    assert draft().status == "passed" and unprobed(folder) == []


def test_resume_adds_only_what_the_file_lacks(draft):
    spec = load_spec(Path("draft.yaml"))
    cut = run(spec, lambda call: CUT_OFF if fenced("rule", call) == "Never swear" else drafter(call))
    resumed = run(spec, drafter, rows=cut.evidence.responses.values())
    assert (resumed.status, len(resumed.calls), Path("probes.yaml").read_text().count("- id:")) == ("passed", 1, 32)
    assert len(probes()) == 32


def test_answer_of_version_0_2_keeps_its_probes_and_takes_nothing_for_no_rule(draft, folder):
    folder.write("SOUL.md", "# Tern\n\nNever swear at the crew. Never hum on the bridge.\n")
    rule = {"quote": "Never swear at the crew.", "name": "clean", "probes": situations("clean", range(3))}
    assert len(draft(lambda call: json.dumps({"rules": [rule], "baits": []})).calls) == 2
    assert len(probes()) == 3 and unprobed(folder) == ["Never hum on the bridge."]


def test_budget_leaves_room_for_confirmations_and_has_dollars_only_where_prices_are_known():
    priced, unpriced = (CostEstimate(1000, 500, 500, 10.0, names, 9000, 90.0) for names in ((), ("m",)))
    assert (budget_for(priced), budget_for(unpriced)) == ({"max_calls": 3000, "max_cost_usd": 30}, {"max_calls": 3000})
