"""A second draft, after the document or its probes have changed."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from soulcheck.kinds.suite.edits import uncovered_edits
from soulcheck.spec.loading import load_spec
from tests.kinds.draft.drafting import DOCUMENT, drafter, fenced, listing, probes, situations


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


@pytest.mark.parametrize("command", ["`npm run {}`", "the {} step"])
def test_requoted_rule_does_not_pass_to_a_neighbour_whose_probes_were_deleted(draft, redraft, folder, command):
    lint, build = (f"run {command.format(name)} before you commit." for name in ("lint", "build"))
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
