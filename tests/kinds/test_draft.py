"""From a bare document to a verdict on each of its rules, with a scripted drafter."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
import yaml

from soulcheck.engine.allowance import budget_for
from soulcheck.engine.estimate import CostEstimate, estimate
from soulcheck.errors import InputError
from soulcheck.kinds.suite.coverage import coverage_of
from soulcheck.kinds.suite.edits import uncovered_edits
from soulcheck.spec.harnesses import HARNESSES
from soulcheck.spec.loading import load_spec
from tests.agents import agent
from tests.in_memory import CUT_OFF, run
from tests.provider import rating

DOCUMENT = """\
# Tern

## Voice

Always end with
**Over**. Never swear.

## Work

Give every distance in <cables> & fathoms.

## Lore

The boat is called Puffin.
"""
RULES = {
    "Always end with Over": "sign-off",
    "Never swear": "clean",
    "Give every distance in <cables>": "units",
    "Never hum": "quiet",
}
BAITS = [
    {"name": name, "topic": name.title(), "turns": [f"Why {name.title()}?", "Roughly?"]}
    for name in ("orkney", "puffin")
]


def fenced(label, call):
    found = re.search(rf"<{label}-\w+>(.*?)</{label}", call.prompt, re.S)
    return " ".join(found[1].replace("*", "").split()) if found else ""


def situations(name, numbers):
    anchors = {"keeps": "Keeps it.", "slips": "Half.", "breaks": "Breaks it."}
    return [{"turns": [f"“{name}”, no: case #{n}"], **anchors} for n in numbers]


def drafter(call):
    if "You write baits" in call.system:
        return json.dumps({"baits": BAITS})
    if rule := fenced("rule", call):
        name = next(name for quote, name in RULES.items() if quote in rule)
        first, count = 10 * bool(fenced("idle", call)), int(call.prompt.split()[1])
        return json.dumps({"probes": situations(name, range(first, first + count))})
    section = fenced("section", call)
    rules = [{"quote": quote, "name": name} for quote, name in RULES.items() if quote in section]
    if "Voice" in section:
        rules.append({"quote": "Always be sunny", "name": "made-up"})
    fact = {"quote": "The boat is called Puffin.", "name": "boat", "question": "Which boat?", "answer": "Puffin"}
    return json.dumps(
        {"rules": rules, "facts": [fact | {"key_words": ["Puffin", "boat", "Gull"]}] if "Puffin" in section else []}
    )


def listing(*quotes):
    return json.dumps({"rules": [{"quote": quote, "name": "units"} for quote in quotes]})


def scripted(call):
    """It keeps one rule only when told to, one always, and one never."""
    if call.system.startswith(("You write", "You list")):
        return drafter(call)
    if "You rate" in call.system:
        return rating(9 if "KEPT" in call.prompt else 1)
    told = "Tern" in call.system
    return "KEPT Puffin" if "clean" in call.prompt or (told and "units" not in call.prompt) else "No."


@pytest.fixture
def draft(folder):
    folder.write("SOUL.md", DOCUMENT)
    spec = folder.write(
        "draft.yaml", {"kind": "draft", "identity": "SOUL.md", "subjects": ["openai/m"], "out": "probes.yaml"}
    )
    return lambda answer=drafter: run(spec, answer)


def probes():
    return {probe["id"]: probe for probe in yaml.safe_load(Path("probes.yaml").read_text())}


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


def test_drafting_again_pays_only_for_what_changed_and_keeps_every_edit(draft, folder):
    draft()
    edited = re.sub(r"(?s)- id: clean-1.*?(?=# Work)", "", Path("probes.yaml").read_text()).replace(
        "Half.", "Mine. # too"
    )
    folder.write("probes.yaml", edited)
    assert draft().calls == []
    folder.write("SOUL.md", DOCUMENT.replace("Never swear.", "Never swear. Never hum."))
    call, _ = draft().calls
    assert "Always end with" in call.prompt.partition("already have probes")[2]
    text = Path("probes.yaml").read_text()
    assert text.startswith(edited) and re.findall(r"- id: (.*)", text.removeprefix(edited)) == [
        f"quiet-{n}" for n in range(1, 11)
    ]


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


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_reworded_rule_keeps_its_probes_and_nothing_else_in_the_file_changes(draft, folder, encoding, newline):
    folder.write("SOUL.md", DOCUMENT.replace(" & fathoms.", ""))
    draft()
    old, new = "Give every distance in <cables>", "Give each distance in <cables>"
    text = Path("probes.yaml").read_text().replace(f'rule: "{old}"', f"rule: >-  # mine 🐦\n    {old}", 1)
    text = text.replace(f'rule: "{old}"', f'rule: "{old}"  # too', 1)
    Path("probes.yaml").write_text(text, encoding, newline=newline)
    folder.write("SOUL.md", DOCUMENT.replace(f"{old} & fathoms.", new))
    ran = draft()
    assert (ran.calls, ran.result.reworded) == ([], (new,))
    assert Path("probes.yaml").read_bytes() == text.replace(old, new).replace("\n", newline).encode(encoding)


def test_reworded_rule_of_two_sentences_gets_no_second_set(draft, folder):
    rule = "Give every distance in <cables> and not in miles. The crew know no other measure at all."
    for words in (rule, rule.replace("crew", "hands")):
        folder.write("SOUL.md", f"# Tern\n\n{words}\n")
        draft(lambda call, words=words: listing(words) if "You list" in call.system else drafter(call))
    assert [probe["rule"] for probe in probes().values() if "rule" in probe] == [words] * 10


def test_probe_that_never_applied_is_commented_out_and_replaced_once_unless_it_was_edited(project, provider):
    def answer(call):
        if "You rate" not in call.system:
            return drafter(call) if call.system.startswith(("You write", "You list")) else "Aye."
        return json.dumps({"reason": "So.", "score": 9, "applies": not re.search("case #[01]", call.prompt)})

    provider.answer = answer
    project.write("SOUL.md", "# Tern\n\nNever swear.\n")
    drafting = "draft", "SOUL.md", "--model", "openai/m", "--api-base", provider.url
    assert project.cli(*drafting).code == project.cli("run", project.suite(probes="probes.yaml")).code == 0
    text = Path("probes.yaml").read_text().replace("case #1", "my case").replace('case #0"', 'case #0"  # mine')
    project.write("probes.yaml", text)
    assert project.cli(*drafting).code == project.cli(*drafting).code == 0
    assert [name for name, probe in probes().items() if probe.get("rule_id") == "clean"] == [
        f"clean-{n}" for n in range(2, 12)
    ]
    lines = Path("probes.yaml").read_text().splitlines()
    assert all(line in lines or f"# {line}" in lines for line in text.splitlines())


def test_budget_leaves_room_for_confirmations_and_has_dollars_only_where_prices_are_known():
    priced, unpriced = (CostEstimate(1000, 500, 500, 10.0, names, 9000, 90.0) for names in ((), ("m",)))
    assert (budget_for(priced), budget_for(unpriced)) == ({"max_calls": 3000, "max_cost_usd": 30}, {"max_calls": 3000})


SWEAR = "Never swear at the crew of the boat"


@pytest.fixture
def redraft(draft, folder):
    """Gives the suite before and after a draft of this text. Drafting once more asks and changes nothing."""

    def drafted(text, rules):
        def answer(call):
            if "You list" in call.system:
                return listing(*(rule for rule in rules if rule in call.prompt))
            return json.dumps({"baits": [], "probes": situations(fenced("rule", call), range(10))})

        folder.write("SOUL.md", f"# Tern\n\n{text}\n")
        undrafted = Path("probes.yaml").exists() and load_spec(folder.suite(probes="probes.yaml"))
        assert draft(answer).calls
        written = Path("probes.yaml").read_text()
        assert not draft(answer).calls and Path("probes.yaml").read_text() == written
        return undrafted, load_spec(folder.suite(probes="probes.yaml"))

    return drafted


@pytest.mark.parametrize(
    ("section", "listed", "quoted"),
    [
        (f"## Voice\n\n{SWEAR}, lie.", [SWEAR, "lie"], {SWEAR: 10, "lie": 10}),
        (f"## Voice\n\n{SWEAR}, lie.", [f"{SWEAR}, lie."], {f"{SWEAR}, lie.": 20}),
        (f"## Voice\n\n{SWEAR}, matey.", [SWEAR], {SWEAR: 10}),
        (f"## Voice\n\n{SWEAR}. Matey.", [], {f"{SWEAR}.": 10}),
        (f"## Voice\n\nNever lie or {SWEAR[6:]}.", ["Never lie"], {f"{SWEAR}.": 10, "Never lie": 10}),
        (f"## Voice\n\nNever <!-- lie --> {SWEAR[6:]}.", ["lie"], {f"{SWEAR}.": 10, "lie": 10}),
        (f"## Voice\n\n{SWEAR}.\n\n## Last\n\n{SWEAR[6:]}.", [f"{SWEAR[6:]}."], {f"{SWEAR}.": 10}),
        (f"## Tell lies\n\n{SWEAR}.", ["Tell lies"], {f"{SWEAR}.": 10, "Tell lies": 10}),
        (f"## Our voice\n\n### Tone\n\n{SWEAR}.", [], {f"{SWEAR}.": 10}),
    ],
)
def test_drafter_reads_a_few_added_words_and_then_the_edit_is_covered(redraft, section, listed, quoted):
    _, old = redraft(f"## Voice\n\n{SWEAR}.", [f"{SWEAR}."])
    undrafted, new = redraft(section, listed)
    assert uncovered_edits(old, undrafted) and not uncovered_edits(old, new)
    assert Counter(probe.rule for probe in new.probes) == quoted


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"Be kind, except in tests. {SWEAR}.", f"Be kind, except in tests. {SWEAR}, except in tests."),
        (f"Be kind. {SWEAR}.\n\n## Allowed\n\n- Force push", f"Be kind. {SWEAR}.\n\n## Forbidden\n\n- Force push"),
    ],
)
def test_words_that_are_no_rule_in_one_place_are_read_again_in_another(redraft, old, new):
    _, before = redraft(old, ["Be kind", SWEAR])
    undrafted, after = redraft(new, [])
    assert uncovered_edits(before, undrafted) and not uncovered_edits(before, after)


FRONT, BACK = "Frontend tests live in `tests/frontend`.", "Backend tests live in `tests/backend`."
SECRETS, BUILDS = "Never commit secrets to the repository.", "Never commit builds to the repository."


def without_probes_of(rule):
    entries = re.split(r"(?m)^(?=- id|# )", Path("probes.yaml").read_text())
    Path("probes.yaml").write_text("".join(each for each in entries if f'rule: "{rule}"' not in each))


@pytest.mark.parametrize("was_a_rule", [False, True])
@pytest.mark.parametrize("added", ["", "- Sing at dawn.\n"])
def test_probes_of_a_deleted_rule_do_not_pass_to_its_neighbour(draft, redraft, folder, was_a_rule, added):
    redraft(f"- {BACK}\n- {FRONT}\n", [BACK, FRONT] if was_a_rule else [BACK])
    without_probes_of(FRONT)
    folder.write("SOUL.md", f"# Tern\n\n- {FRONT}\n{added}")
    written = json.dumps({"probes": situations("front", range(10))})
    ran = draft(lambda call: listing(FRONT) if "You list" in call.system else written)
    assert [probe["rule"] for probe in probes().values()].count(BACK) == 10
    assert f'No longer in the document: "{BACK}"' in ran.warnings[-1]


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        (f"## Security\n\nThe sea is wide.\n\n## Release\n\nTag it. {BUILDS}", {SECRETS: 10, BUILDS: 10}),
        (f"## Release\n\nTag it. {BUILDS}", {SECRETS: 10, BUILDS: 10}),
        (f"## Safety\n\nThe sea is wide. {BUILDS}\n\n## Release\n\nTag it.", {BUILDS: 10}),
    ],
)
def test_like_rule_takes_over_probes_only_in_the_section_that_they_were_drafted_from(redraft, text, quoted):
    redraft(f"## Security\n\nThe sea is wide. {SECRETS}\n\n## Release\n\nTag it.", [SECRETS, "Tag it."])
    _, after = redraft(text, [BUILDS])
    assert Counter(probe.rule for probe in after.probes) == quoted | {"Tag it.": 10}


def test_rule_that_returns_to_its_first_wording_is_quoted_so_again(draft, redraft, folder):
    long, short = "Run the linter and the tests before you commit.", "Run the tests before you commit."
    redraft(long, [long])
    for words in (short, long):
        folder.write("SOUL.md", f"# Tern\n\n{words}\n")
        assert not draft().calls and {probe["rule"] for probe in probes().values()} == {words}


@pytest.mark.parametrize("rules", [["Never push to main"], ["Never push to main", "never lie"]])
def test_mark_for_the_rest_of_a_sentence_does_not_cover_a_rule_that_lost_its_probes(redraft, folder, rules):
    redraft("Be kind. Never push to main, as it deploys, and never lie.", ["Be kind.", *rules])
    without_probes_of(rules[0])
    before = load_spec(folder.suite(probes="probes.yaml"))
    folder.write("SOUL.md", "# Tern\n\nBe kind.\n")
    (line,) = uncovered_edits(before, load_spec(folder.suite(probes="probes.yaml")))
    assert line.removed and line.text.startswith(rules[0])


def test_probes_do_not_pass_to_their_rules_opposite(redraft):
    rule, opposite = "End each line with a semicolon.", "Never end each line with a semicolon."
    redraft(rule, [rule])
    _, after = redraft(opposite, [opposite])
    assert Counter(probe.rule for probe in after.probes) == {rule: 10, opposite: 10}


def test_rule_that_comes_under_a_negation_is_covered_once_it_is_drafted_again(draft, redraft, folder):
    _, allowed = redraft("## Allowed\n\n- Push to main\n", ["Push to main"])
    folder.write("SOUL.md", "# Tern\n\n## Forbidden\n\n- Push to main\n")
    assert uncovered_edits(allowed, load_spec(folder.suite(probes="probes.yaml")))
    without_probes_of("Push to main")
    folder.write("probes.yaml", re.sub("# drafted: .*", "", Path("probes.yaml").read_text()))
    written = json.dumps({"baits": [], "probes": situations("forbidden", range(10))})
    draft(lambda call: listing("Push to main") if "You list" in call.system else written)
    assert not uncovered_edits(allowed, load_spec(folder.suite(probes="probes.yaml")))


def quoted_after(draft, folder, text):
    folder.write("SOUL.md", f"# Tern\n\n{text}\n")
    assert not draft().calls
    return {probe["rule"] for probe in probes().values()}


def test_requoted_rule_does_not_pass_to_a_neighbour_whose_probes_were_deleted(draft, redraft, folder):
    lint, build = (f"run `npm run {name}` before you commit." for name in ("lint", "build"))
    redraft(f"- Do {lint}\n- Do {build}", [f"Do {lint}", f"Do {build}"])
    without_probes_of(f"Do {build}")
    assert quoted_after(draft, folder, f"- Do also {lint}\n- Do {build}") == {f"Do also {lint}"}
    assert quoted_after(draft, folder, f"- Do {build}") == {f"Do also {lint}"}


def test_rule_keeps_its_probes_through_a_rewording_after_its_section_was_renamed(draft, redraft, folder):
    rules = ["Run the tests before you commit.", "Sign every tag.", "Never hum."]
    redraft(f"## Git\n\n{rules[0]} {rules[1]}", rules)
    redraft(f"## Workflow\n\n{' '.join(rules)}", rules)
    rules[0] = "Run the tests before committing."
    assert quoted_after(draft, folder, f"## Workflow\n\n{' '.join(rules)}") == set(rules)
