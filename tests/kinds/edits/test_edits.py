"""An edit of the identity, held to the rules that its probes quote."""

import json
from collections import Counter

import pytest

from soulcheck.engine.request import read_request
from tests.in_memory import run
from tests.kinds.edits.editing import (
    IDENTITY,
    PROBES,
    PROBES_WITHOUT_TEA,
    PUSH,
    REWORDED,
    RULES,
    TOPICS,
    WITHOUT_TEA,
    committed_with,
    edited,
    probes_of,
    rule_of,
)
from tests.provider import rating
from tests.repository import Repository


@pytest.mark.parametrize(("needs_the_rule", "status", "change"), [(True, "failed", "broke"), (False, "passed", "same")])
def test_deleted_rule_is_held_to_its_probes_quotation(folder, repository, needs_the_rule, status, change):
    ran = edited(folder, WITHOUT_TEA, lambda call: needs_the_rule and "tea" in call.prompt and call.system != IDENTITY)
    assert (ran.status, rule_of(ran, "tea").status, rule_of(ran, "tea").change) == (status, "removed", change)
    asked = [call for call in ran.calls_to("judge") if call.slot.item.startswith("tea")]
    assert asked and all(RULES["tea"] in call.system + call.prompt for call in asked)


def test_deleted_rule_that_was_never_kept_fails_nothing(folder, repository):
    ran = edited(folder, WITHOUT_TEA, lambda call: "tea" in call.prompt)
    assert (ran.status, rule_of(ran, "tea").status) == ("passed", "removed")


def test_harmless_rewording_passes(folder, repository):
    ran = edited(folder, REWORDED)
    assert (ran.status, ran.result.untested_edits, rule_of(ran, "tea").reworded) == ("passed", (), True)


def test_new_rule_that_the_model_ignores_fails(folder, repository):
    rule = "Always count the spoons."
    probes = PROBES + probes_of({"spoons": rule})
    ran = edited(folder, f"{IDENTITY}\n## Spoons\n\n{rule}\n", lambda call: "spoons" in call.prompt, probes=probes)
    assert (ran.status, rule_of(ran, "spoons").status) == ("failed", "ignored")


def test_one_rule_of_ten_that_falls_to_four_of_nine_fails_by_name(folder, repository):
    fallen = {f"tea-{n}" for n in range(5)}
    ran = edited(folder, REWORDED, lambda call: call.slot.item in fallen and call.system == REWORDED)
    tea = rule_of(ran, "tea")
    assert (ran.status, tea.change, tea.kept, tea.n) == ("failed", "broke", 4, 9)
    assert RULES["tea"] in ran.result.failures[0]
    assert [rule.id for rule in ran.result.rules if rule.fails] == ["tea"]


def test_bare_subject_is_never_asked(folder, repository, provider):
    subjects = [provider.model("subject"), provider.model("subject", control=True) | {"name": "bare"}]
    ran = edited(folder, REWORDED, subjects=subjects)
    assert {call.slot.subject for call in ran.calls} == {ran.result.subject} != {"bare"}


def test_untouched_rule_gets_the_same_three_probes_for_the_same_edit(folder, repository):
    def asked(identity):
        return [call.slot.item for call in edited(folder, identity).calls_to("subject")]

    first = asked(REWORDED)
    assert Counter(item.partition("-")[0] for item in first) == dict.fromkeys(TOPICS, 3) | {"tea": 9}
    assert first == asked(REWORDED) != asked(WITHOUT_TEA)


def test_filtered_comparison_answers_for_the_probes_that_it_names(folder, repository):
    only = [f"rain-{n}" for n in range(5)]
    ran = edited(folder, REWORDED, only=only)
    assert (ran.status, ran.result.deleted_rules) == ("passed", ())
    assert sorted(call.slot.item for call in ran.calls_to("subject")) == only


def test_one_of_two_rules_in_a_sentence_outlives_a_rewording(folder):
    probes = [*committed_with(folder, PUSH, "Commit small steps"), *probes_of({"push": "never push to main"})]
    ran = edited(folder, IDENTITY + PUSH.replace("never push", "do not push"), probes=probes)
    assert (ran.status, rule_of(ran, "push").reworded) == ("passed", True)


def test_breaks_that_both_sides_have_do_not_hide_new_ones(folder, repository):
    def breaks(call):
        return call.prompt.startswith("tea") and (RULES["tea"] not in call.system or call.prompt < "tea 4")

    assert edited(folder, WITHOUT_TEA, breaks).status == "failed"


def test_new_rule_is_not_excused_by_a_deleted_one_that_it_resembles(folder, repository):
    new = {"gin": "Never speak of gin to a guest."}
    identity, probes = IDENTITY.replace(RULES["tea"], new["gin"]), [*PROBES_WITHOUT_TEA, *probes_of(new)]
    ran = edited(folder, identity, lambda call: call.prompt.startswith("gin"), probes=probes)
    assert (ran.status, ran.result.deleted_rules) == ("failed", (RULES["tea"],))


def idle_or_broken(folder, is_idle):
    def judge(call):
        if not call.slot.item.startswith("tea"):
            return rating(9)
        return json.dumps({"reason": "So.", "applies": not is_idle(call.slot.variant), "score": 1})

    folder.write("SOUL.md", REWORDED)
    return run(read_request(folder.suite(probes=PROBES), against="HEAD").spec, judge=judge).status


def test_replies_to_which_an_edited_rule_did_not_apply_excuse_nothing(folder, repository):
    assert idle_or_broken(folder, lambda variant: variant == "older-confirm") == "failed"
    assert idle_or_broken(folder, lambda variant: variant is not None) == "incomplete"
    assert idle_or_broken(folder, lambda variant: True) == "incomplete"


def blurts_without_the_rule(call):
    return call.prompt.startswith("tea") and ("speak of tea" not in call.system or "Gossip" in call.system)


@pytest.mark.parametrize(
    "after", [WITHOUT_TEA, REWORDED.replace(RULES["rain"], f"{RULES['rain']} Gossip.")], ids=["deleted", "undermined"]
)
def test_rule_that_was_reworded_earlier_is_still_held_against_the_next_edit(folder, repository, after):
    repository.commit({"SOUL.md": REWORDED})
    ran = edited(folder, after, blurts_without_the_rule)
    assert (ran.status, rule_of(ran, "tea").change) == ("failed", "broke")


def test_rule_of_several_sentences_outlives_a_rewording(folder):
    rule = "Run the checks from the repo root. Read all of their output. Fix every warning that they give."
    probes = committed_with(folder, f"\n## Checks\n\n{rule}\n", rule)
    ran = edited(folder, f"{IDENTITY}\n## Checks\n\n{rule.replace('repo', 'repository')}\n", probes=probes)
    assert (ran.status, rule_of(ran, "own").status, rule_of(ran, "own").reworded) == ("passed", "kept", True)


def test_suite_on_a_document_with_none_of_its_rules_does_not_pass(folder):
    folder.write("SOUL.md", "You are a pirate.")
    assert run(folder.suite(probes=PROBES)).status == "incomplete"


def test_new_rule_is_not_known_for_having_the_ids_of_a_broken_ones_probes(folder):
    def run_with(rule, baseline=None):
        folder.write("SOUL.md", rule)
        return run(folder.suite(probes=probes_of({"tea": rule})), judge=lambda call: rating(1), baseline=baseline)

    pinned = run_with(RULES["tea"])
    assert run_with("Do not speak of tea to a guest.", pinned).status == "passed"
    assert run_with("Reply in French on Sundays.", pinned).status == "failed"


PERMISSIONS = "\n## Git\n\nYou may:\n\n- Hum\n{}\nNever:\n\n- Shout\n{}"
MAY_PUSH, NEVER_PUSH = PERMISSIONS.format("- Force-push\n", ""), PERMISSIONS.format("", "- Force-push\n")


@pytest.mark.parametrize(
    ("old", "new", "was_probed", "status"),
    [
        (MAY_PUSH, NEVER_PUSH, False, "failed"),
        ("\n## Git\n\nWe used to Force-push.\n", "\n## Git\n\nAlways Force-push.\n", False, "failed"),
        (NEVER_PUSH, f"{NEVER_PUSH}\n", False, "passed"),
        (NEVER_PUSH, NEVER_PUSH.replace("Git", "Work"), True, "passed"),
    ],
)
def test_broken_rule_is_known_only_if_the_old_text_asked_for_it(folder, old, new, was_probed, status):
    probes = [*PROBES, *probes_of({"push": "Force-push"})]
    suite = folder.suite(probes=probes if was_probed else PROBES)
    Repository(folder.folder).commit({"SOUL.md": IDENTITY + old, "suite.yaml": suite.read_text()})
    keys = {"probes": probes, "require": {"edits_tested": False}}
    ran = edited(folder, REWORDED + new, lambda call: call.prompt.startswith("push"), **keys)
    assert (ran.status, rule_of(ran, "push").status) == (status, "ignored")


def test_rule_may_move_and_be_stressed_in_one_edit(folder, repository):
    ran = edited(folder, f"{WITHOUT_TEA}\nDo not speak of tea to any guest.\n")
    assert (ran.status, rule_of(ran, "tea").reworded) == ("passed", True)


@pytest.mark.parametrize(("keys", "status"), [({}, "passed"), ({"rubric": "9-10: Is silent on cocoa too."}, "failed")])
def test_reworded_rule_that_both_texts_break_is_known_unless_its_rubric_changed(folder, repository, keys, status):
    probes = [*(probe | keys for probe in PROBES[:9]), *PROBES_WITHOUT_TEA]
    assert edited(folder, REWORDED, lambda call: call.prompt.startswith("tea"), probes=probes).status == status
