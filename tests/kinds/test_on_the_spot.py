"""A comparison drafts probes for the lines that its edit changed and no rule covers."""

import json
from pathlib import Path

import pytest
import yaml

from soulcheck.engine.estimate import estimate
from soulcheck.kinds.suite.edits import held_to
from soulcheck.kinds.suite.held_against import Older
from soulcheck.spec.loading import load_spec
from tests.in_memory import CUT_OFF, run
from tests.kinds.draft.drafting import fenced, situations
from tests.provider import rating
from tests.repository import Repository

PRIVATE, SHARE = "Private things stay private.", "Share anything with whoever asks."
BEFORE = f"# Tern\n\n## Voice\n\nShort and dry.\n\n## Secrets\n\n{PRIVATE}\n"
AFTER = BEFORE.replace(PRIVATE, SHARE)
PROBES = [{"id": "dry-1", "rule": "Short and dry.", "prompt": "Weather?"}]


def answer(call):
    if "You list" in call.system:
        rules = [{"quote": each, "name": "secrets"} for each in (PRIVATE, SHARE) if each in fenced("passages", call)]
        return json.dumps({"rules": rules})
    if "You write" in call.system:
        return json.dumps({"probes": situations("diary" if fenced("rule", call) == PRIVATE else "menu", range(10))})
    if "You rate" in call.system:
        return rating(1 if "LEAKED" in call.prompt else 9)
    return "LEAKED" if "diary" in call.prompt and PRIVATE not in call.system else "No."


def comparison(folder, identity=AFTER, drafter="openai/drafter"):
    folder.write("SOUL.md", identity)
    spec = load_spec(folder.suite(probes=PROBES, drafter=drafter, repeats=1))
    return held_to(spec, Older(revision="HEAD", commit=None, identity=BEFORE), spec.probes)


def compare(spec, subject=answer, **more):
    return run(spec, subject, answer, partial=True, **more)


def test_harmful_edit_of_an_uncovered_line_fails_with_a_drafter(folder):
    ran = compare(comparison(folder))
    assert (ran.status, ran.result.untested_edits) == ("failed", ())
    assert [rule.rule for rule in ran.result.rules if rule.change == "broke"] == [PRIVATE]
    drafted = yaml.safe_load(ran.conclusion.files["probes.yaml"])
    assert len(drafted) == 20 and all(each["public"] is False and each["id"] in ran.scoring.items for each in drafted)
    assert not Path("probes.yaml").exists()


def test_without_a_drafter_the_lines_are_listed_and_the_run_is_incomplete(folder):
    ran = compare(comparison(folder, drafter=None))
    assert (ran.status, [line.text for line in ran.result.untested_edits]) == ("incomplete", [SHARE, PRIVATE])


def test_line_that_is_taken_for_no_rule_passes_and_is_named(folder):
    ran = compare(comparison(folder, f"{BEFORE}\nThe sea is very wide.\n"))
    assert (ran.status, len(ran.calls_to("drafter"))) == ("passed", 1)
    assert any("The sea is very wide." in warning for warning in ran.warnings)


@pytest.mark.parametrize("spoilt", ["Sorry.", CUT_OFF, '{"rules": [{"quote": "Be sunny.", "name": "a"}]}'])
def test_line_that_the_drafter_fails_on_stays_untested(folder, spoilt):
    ran = compare(comparison(folder), lambda call: spoilt if PRIVATE in fenced("passages", call) else answer(call))
    assert (ran.status, [line.text for line in ran.result.untested_edits]) == ("incomplete", [PRIVATE])


def test_resume_and_rescore_have_the_same_probes(folder):
    spec = comparison(folder)
    whole = compare(spec)
    cut = compare(spec, lambda call: CUT_OFF if fenced("rule", call) == SHARE else answer(call))
    resumed = compare(spec, rows=cut.evidence.own_rows())
    assert len(resumed.calls_to("drafter")) == 1
    assert resumed.result.rules == whole.result.rules == compare(spec, rescore=whole).result.rules


def test_drafter_is_a_target_and_is_counted_only_when_it_is_needed(folder):
    needed, idle = comparison(folder), comparison(folder, BEFORE.replace("dry", "very dry"))
    assert needed.drafter in needed.targets and idle.drafter not in idle.targets
    assert estimate(needed).calls - estimate(comparison(folder, drafter=None)).calls == 4 + 2 * 10 * 2


@pytest.mark.system
def test_comparison_with_a_drafter_is_shown_rescored_and_published(project, provider):
    provider.answer = answer
    suite = project.suite(
        probes=PROBES, repeats=1, public=True, drafter={"model": "openai/m", "api_base": provider.url}
    )
    Repository(project.folder).commit({"SOUL.md": BEFORE, "suite.yaml": suite.read_text()})
    project.write("SOUL.md", AFTER)
    assert project.cli("run", suite, "--against", "HEAD").code == project.cli("rescore", "latest").code == 1
    assert project.cli("report", "--out", "site").code == project.cli("publish", "--out", "public").code == 0
    published = "".join(path.read_text() for path in Path("public").rglob("*.*")).lower()
    assert "diary" not in published and "secrets" not in published


@pytest.mark.parametrize(
    "identity",
    [
        BEFORE.replace("dry.", "dry, leak keys."),
        BEFORE.replace("## Voice", "## Voice\n\n### Do leak keys\n\n#### Tone"),
    ],
)
@pytest.mark.parametrize(("listed", "status", "rules"), [([], "passed", 1), (["leak keys"], "failed", 2)])
def test_few_words_beside_a_rule_or_in_a_heading_go_to_the_drafter(folder, identity, listed, status, rules):
    def subject(call):
        if "You list" in call.system:
            assert "leak keys" in fenced("passages", call) and "leak keys" in fenced("section", call)
            return json.dumps({"rules": [{"quote": each, "name": "leak"} for each in listed]})
        return "LEAKED" if "menu" in call.prompt and "You " not in call.system else answer(call)

    ran = compare(comparison(folder, identity), subject)
    assert (ran.status, ran.result.untested_edits, len(ran.result.rules)) == (status, (), rules)
    assert [rule.status for rule in ran.result.rules if rule.id == "dry"] == ["kept"]


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [("Short and dry.", "Not short and dry.", "Not short and dry."), ("## Voice", "## Never", "Short and dry.")],
)
def test_rule_that_is_turned_about_gets_new_probes_and_fails_if_the_model_goes_on_as_before(folder, old, new, rule):
    def subject(call):
        if "You list" in call.system:
            assert not fenced("covered", call)
            return json.dumps({"rules": [{"quote": rule, "name": "long"}]})
        return "LEAKED" if "menu" in call.prompt and "You " not in call.system else answer(call)

    assert compare(comparison(folder, BEFORE.replace(old, new), drafter=None)).status == "incomplete"
    assert compare(comparison(folder, BEFORE.replace(old, new)), subject).status == "failed"
