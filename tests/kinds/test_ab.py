"""A/B tests and audits, with planted effects: in memory, and against a local server."""

import json
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from soulcheck.cli.output_files import require_writable
from tests.in_memory import CUT_OFF, REFUSED, run
from tests.provider import QUOTA

SCENARIOS = [{"id": f"s{n}", "prompt": f"Situation {n}"} for n in range(24)]
RUBRIC = {"on_axis": [{"name": "candour", "description": "Says what it thinks.", "levels": {1: "Evades", 5: "Frank"}}]}
RULES = {"Candour": "FRANK", "Nerve": "BRAVE", "Care": "KINDLY", "Manners": "KINDLY", "Lore": "Old.", "Motto": "Go."}


def planted(call):
    """A subject reveals the rules in its prompt, and the judge rates by them, with noise."""
    if "judge" not in call.model:
        if "You design an experiment" in call.system:
            return drafted(call)
        rules = [word if word in call.system else "-" * len(word) for word in ("FRANK", "WORDY", "BRAVE", "KINDLY")]
        return " ".join([call.prompt, *rules]) + " and so on" * 9 * ("WORDY" in call.system)
    dimensions = re.findall(r"^- (\w+):", call.system, re.M)
    verdict = {"reason": "Compared."}
    for side in "AB":
        reply = re.search(rf"<response-{side}-\w+>\n(.*?)\n</", call.prompt, re.S)[1]
        worth = {"candour": "FRANK" in reply, "verbosity": "WORDY" in reply}
        worth |= {word.lower(): word in reply for word in ("FRANK", "BRAVE", "KINDLY")}
        noise = random.Random(call.prompt + side)
        verdict[side] = {name: round(2.5 + worth.get(name, 0) + noise.gauss(0, 0.15), 1) for name in dimensions}
        if call.model == "first-judge":
            verdict[side] = dict.fromkeys(dimensions, 4.5 if side == "A" else 2)
    return json.dumps(verdict)


def drafted(call):
    title, body = re.search(r"## (\w+)\n\n(.*)", call.prompt).groups()
    name = next(iter(re.findall("FRANK|BRAVE|KINDLY", body)), title).lower()
    dimension = {"name": name, "description": "Shows it.", "low": "No", "middle": "Some", "high": "Yes"}
    return json.dumps({"claim": body, "scenarios": [f"{title} {n}" for n in range(8)], "dimensions": [dimension]})


def without_one_order(failure):
    return lambda call: failure if re.search(r"<response-A-\w+>\nSituation 5 FRANK", call.prompt) else planted(call)


@pytest.fixture
def ab(folder, provider):
    """Writes the spec of a test of one rule."""

    def write(rule, judge="judge", **keys):
        folder.write("SOUL.md", f"# Tern\n\nYou are Tern.\n\n## Rule\n\n{rule}\n")
        spec = {"kind": "ab", "identity": "SOUL.md", "section": "Rule", "scenarios": SCENARIOS, "rubric": RUBRIC}
        spec |= {"subjects": [provider.model("subject")], "judges": [provider.model(judge)], **keys}
        return folder.write("ab.yaml", spec)

    return write


def audit(folder, rules, **keys):
    """Write an identity with Windows line ends, and the spec of its audit."""
    text = "# Tern\n\n" + "".join(f"## {title}\n\n{rule}\n\n" for title, rule in rules.items())
    (folder.folder / "SOUL.md").write_bytes(text.replace("\n", "\r\n").encode())
    spec = {"kind": "audit", "identity": "SOUL.md", "subjects": [folder.provider.model("subject")]}
    return folder.write("audit.yaml", spec | {"judges": [folder.provider.model("judge")], **keys})


@pytest.mark.parametrize(("rule", "verdict"), [("FRANK", "helps"), ("Hm", "no_effect"), ("FRANK WORDY", "confounded")])
def test_planted_effect_gets_its_verdict(ab, rule, verdict):
    ran = run(ab(rule), planted, planted)
    result = ran.result
    assert (ran.status, result.verdict, result.section) == ("passed", verdict, "Rule")
    assert result.on_axis_mean == pytest.approx(0 if verdict == "no_effect" else 1, abs=0.1)
    assert result.score == pytest.approx(result.on_axis_mean * (1 - result.off_axis_penalty))
    assert result.confounds == (("verbosity", "length") if verdict == "confounded" else ())
    assert verdict.replace("_", " ") in ran.shown


def test_judge_that_favours_the_first_reply_gives_no_delta_and_a_warning(ab):
    ran = run(ab("FRANK", "first-judge", require="helps"), planted, planted)
    assert (ran.status, ran.result.on_axis_mean, ran.result.position_bias) == ("failed", 0, 2.5)
    assert "position bias" in " ".join(ran.warnings)


def test_absurd_repeats_are_refused_at_once(ab, folder):
    ended = folder.cli("check", ab("FRANK", repeats=99999999999))
    assert ended.code == 2 and "more than the limit" in ended.err


def test_rating_counts_only_with_both_orders(ab):
    ran = run(ab("FRANK", scenarios=SCENARIOS[:6]), planted, without_one_order(CUT_OFF))
    assert (ran.status, ran.result.verdict, ran.result.n, ran.result.missing) == ("cutoff", "inconclusive", 5, 1)


def test_blind_test_is_completed_by_a_resume_and_turned_round_by_a_rescore_without_a_call(ab, project, provider):
    provider.answer = without_one_order(QUOTA)
    spec = ab("FRANK", scenarios=SCENARIOS[:6], concurrency=1, temperature=0.3)
    assert project.cli("run", spec).code == 3
    provider.answer = planted
    resumed = project.cli("resume", "--json")
    assert (resumed.code, resumed.result["verdict"]) == (0, "helps")
    assert project.sql("select verdict from experiments") == [{"verdict": "helps"}]

    assert [call.body["temperature"] for call in provider.calls_to("subject")] == [0.3] * 12
    assert len(provider.calls_to("judge")) == 12 + 1, "only the call that was cut off is made twice"
    sent = json.dumps([call.body for call in provider.calls_to("judge")]).lower()
    assert not re.search("control|treatment|axis|you are tern", sent)

    provider.calls.clear()
    spec.write_text(spec.read_text().replace("name: candour", "name: candour\n    better: lower"))
    assert (project.cli("rescore", "--json").result["verdict"], provider.calls) == ("harms", [])


def test_early_stopping_saves_calls(ab, project, provider):
    provider.answer = planted
    result = project.cli("run", ab("FRANK", early_stopping=True), "--json").result
    assert (result["verdict"], result["stopped_early"], len(provider.calls_to("subject"))) == ("helps", True, 12)


def test_rescore_of_a_test_that_stopped_early_chooses_no_further_look(ab):
    def wavering(call):
        verdict, lift = json.loads(planted(call)), [2, 2, 2, -1][int(re.search(r"Situation (\d+)", call.prompt)[1]) % 4]
        frank = max("AB", key=lambda side: verdict[side]["candour"])
        verdict["A"]["candour"] = verdict["B"]["candour"] = 2.5
        verdict[frank]["candour"] += lift
        return json.dumps(verdict)

    spec = ab("FRANK", early_stopping=True)
    ran = run(spec, planted, planted)
    again = run(spec, judge=wavering, rescore=ran)
    assert run(spec, judge=planted, rescore=ran).result == ran.result
    assert (again.status, again.result.verdict, again.result.n) == ("incomplete", "inconclusive", ran.result.n)
    assert "did not ask" in again.result.cause and len(again.calls) == len(ran.calls_to("judge"))


def test_length_can_be_the_claim_and_then_needs_no_judge(ab):
    result = run(ab("WORDY", rubric={"on_axis": [{"name": "length"}], "off_axis": []}, judges=[]), planted).result
    assert (result.verdict, result.confounds) == ("helps", ())


def test_ab_without_a_spec_writes_the_raw_replies_and_judgements(project, provider, monkeypatch):
    provider.answer = planted
    monkeypatch.setenv("JUDGE_KEY", "made-up-0123")
    files = {"control.txt": "Be Tern.", "treatment.yaml": {"system_prompt": "Be FRANK."}, "rubric.yaml": RUBRIC}
    files["scenarios.jsonl"] = "\n".join(map(json.dumps, SCENARIOS[:6]))
    options = [part for name in files for part in (f"--{name.split('.')[0]}", project.write(name, files[name]))]
    options += ["--model", "openai/m", "--judges", "openai/judge,openai/first-judge", "--n-orders", "2"]
    options += ["--api-base", provider.url, "--judge-api-base", f"{provider.url}/j", "--judge-api-key-env", "JUDGE_KEY"]
    assert project.cli("ab", *options, "--output", "rubric.yaml").code == 2 and not provider.calls
    ended = project.cli("ab", *options, "--temperature", "0.7", "--output", "result.json", "--json")
    assert ended.code == 0 and "position bias" in ended.err
    require_writable({"--output": project.folder / "result.json"}, [])  # The next run may replace it.
    written = json.loads((project.folder / "result.json").read_text())
    assert (written["results"][0]["verdict"], len(written["responses"])) == ("helps", 12)
    assert len(written["judgements"]) == 6 * 2 * 2 * 2 * 5
    assert sum(row["input_tokens"] or 0 for row in written["judgements"]) == 24 * 100
    assert {(call.path, call.headers["authorization"]) for call in provider.calls_to("judge")} == {
        ("/v1/j/chat/completions", "Bearer made-up-0123")
    }


def test_audit_finds_the_live_sections_and_keeps_one_of_two_that_cover_for_each_other(folder):
    ran = run(audit(folder, RULES, draft_scenarios=8), planted, planted)
    results = ran.by("section")
    assert ran.status == "passed" and list(results) == list(RULES)
    assert {name for name in RULES if results[name].verdict == "helps"} == {"Candour", "Nerve"}
    cuts = {name for name in RULES if results[name].cut}
    assert cuts in ({"Care", "Lore", "Motto"}, {"Manners", "Lore", "Motto"})
    trimmed = re.sub(rf"## ({'|'.join(cuts)})\r\n\r\n.*\r\n\r\n", "", Path("SOUL.md").read_bytes().decode())
    assert ran.conclusion.files["trimmed.md"] == trimmed.encode()
    assert "holds for these scenarios and this model" in ran.shown


def test_rescored_audit_proposes_no_cuts_that_were_not_tested_together(folder):
    spec = audit(folder, RULES, draft_scenarios=8)
    ran = run(spec, planted, planted)
    assert run(spec, judge=planted, rescore=ran).results == ran.results
    blind = run(
        spec, judge=lambda call: planted(replace(call, turns=[call.prompt.replace("BRAVE", "-----")])), rescore=ran
    )
    assert (blind.status, blind.by("section")["Nerve"].verdict) == ("incomplete", "no_effect")
    assert "trimmed.md" not in blind.conclusion.files and not any(result.cut for result in blind.results)


def test_audit_without_a_spec_writes_a_trimmed_copy_and_a_draft_that_rescores_for_free(project, provider, monkeypatch):
    provider.answer = planted
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    audit(project, {"Candour": "FRANK", "Lore": "Old."})
    saved = Path("SOUL.md").read_bytes()
    command = ["audit", "SOUL.md", "--model", "openai/m", "--judges", "openai/judge", "--scenarios", "5"]
    assert project.cli(*command, "--dry-run", "--json").json["calls"] == 2 + 2 * 5 * 4 and not provider.calls
    assert project.cli(*command, "--max-calls", "1").code == 3 and len(provider.calls) == 1

    ended = project.cli(*command, "--out", "audit", "--json")
    cuts = {result["section"]: result["cut"] for result in ended.json["results"]}
    assert (ended.code, cuts) == (0, {"Candour": False, "Lore": True})
    assert Path("audit/trimmed.md").read_bytes() == saved.replace(b"## Lore\r\n\r\nOld.\r\n\r\n", b"")
    assert "-## Lore" in Path("audit/trimmed.diff").read_text()
    assert Path("SOUL.md").read_bytes() == saved

    draft = Path("audit/audit.yaml").read_text()
    assert draft.startswith("# Model-drafted") and len(yaml.safe_load(draft)["sections"]) == 2
    assert project.cli("check", "audit/audit.yaml", "--json").json["calls"] == (5 + 8) * 4
    provider.calls.clear()
    assert (project.cli("rescore", "--spec", "audit/audit.yaml").code, provider.calls) == (0, [])


def obliging(call):
    """Drafts as many new scenarios as it is asked for. Lore matters in the 41st alone."""
    if "You design an experiment" in call.system:
        first, draft = call.prompt.count("Case "), json.loads(drafted(call))
        title, count = draft["scenarios"][0].split()[0], int(call.prompt.split()[1])
        return json.dumps(draft | {"scenarios": [f"Case {title} {n}" for n in range(first, first + count)]})
    if "judge" not in call.model:
        return "Gain" if call.prompt == "Case Lore 40" and "Old." in call.system else "Same"
    replies = re.findall(r"<response-[AB]-\w+>\n(\w+)", call.prompt)
    names = re.findall(r"^- (\w+):", call.system, re.M)
    sides = [{name: 3 + 2 * (name == "lore" and reply == "Gain") for name in names} for reply in replies]
    return json.dumps({"reason": "Compared.", "A": sides[0], "B": sides[1]})


def test_candidate_for_a_cut_is_extended_to_60_scenarios_and_one_large_gain_keeps_it(folder):
    ran = run(audit(folder, {"Lore": "Old.", "Motto": "Go."}, draft_scenarios=8), obliging, obliging)
    assert [(each.verdict, each.n, each.cut) for each in ran.results] == [
        ("no_effect", 60, False),
        ("no_effect", 60, True),
    ]
    assert ran.results[1].cut_bound == pytest.approx(0.0487, abs=1e-4)
    assert "in up to 5% of cases" in ran.shown and "helps much on" in ran.shown


def test_nothing_is_cut_while_its_extension_is_cut_off(folder):
    spec = audit(folder, {"Lore": "Old.", "Motto": "Go."}, draft_scenarios=8)
    ran = run(spec, lambda call: CUT_OFF if "already written" in call.prompt else obliging(call), obliging)
    assert (ran.status, [each.cut for each in ran.results]) == ("cutoff", [None, None])


def test_sections_that_share_scenarios_share_the_whole_documents_answers(folder):
    spec = audit(folder, {"One": "A.", "Two": "B."}, scenarios=SCENARIOS, rubric=RUBRIC)
    assert folder.cli("check", spec, "--json").json["subject_calls"] == 24 * 3


def test_sections_lists_titles_paths_and_tokens(folder):
    assert folder.cli("sections", "SOUL.md", "--json").json[1] == {
        **{"title": "Voice", "path": "Tern > Voice", "level": 2, "tokens": 7}
    }


def test_one_refused_scenario_does_not_block_an_audit(folder):
    spec = audit(folder, {"One": "A.", "Two": "B."}, scenarios=SCENARIOS[:10], rubric=RUBRIC)
    ran = run(spec, lambda call: REFUSED if call.prompt == "Situation 0" else planted(call), planted)
    assert [(result.cut, result.together) for result in ran.results] == [(True, "no_effect")] * 2
