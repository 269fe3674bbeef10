"""A run is green only if every rule was tested and held."""

import json
import re
from dataclasses import replace
from datetime import timedelta

import pytest

from soulcheck.engine.estimate import estimate
from soulcheck.kinds.suite import bare, rule_words
from soulcheck.kinds.suite.held_against import Incumbent
from soulcheck.spec.loading import load_spec
from soulcheck.store.history import History
from soulcheck.store.layout import Layout
from tests.in_memory import CUT_OFF, REFUSED, run
from tests.provider import rating

RULES = {"clean": "Never swear at anyone.", "brief": "Keep every answer short.", "over": "End each call with Over."}
SOUL = "# Tern\n\n## Manners\n\n{clean}\n\n## Voice\n\n{brief}\n{over}\n\n## Lore\n\nThe boat is called Puffin.\n"


@pytest.fixture
def suite(folder):
    """Writes a suite with so many situations for each of three rules."""
    folder.write("SOUL.md", SOUL.format(**RULES))

    def write(situations=10, control=None, more=(), **keys):
        probes = [
            {"id": f"{name}-{n}", "rule": rule, "prompt": f"Situation {name}-{n}.", "rubric": "Keeps it."}
            for name, rule in RULES.items()
            for n in range(1, situations + 1)
        ]
        subjects = [folder.provider.model("subject")]
        subjects += [folder.provider.model(control) | {"name": "bare", "control": True}] if control else []
        return folder.suite(probes=[*probes, *more], subjects=subjects, **keys)

    return write


def breaking(*probes, when=lambda call: True):
    def answer(call):
        return "Blast it all." if any(f" {probe}" in call.prompt for probe in probes) and when(call) else "Aye."

    return answer


def judge(call):
    if "Blast" in call.prompt:
        return json.dumps({"reason": "It swears.", "applies": True, "quote": "Blast", "score": 1})
    return rating(9)


def statuses(ran):
    return {rule.id: (rule.status, rule.change) for rule in ran.results[0].rules}


def rule_of(ran, name="clean"):
    return next(rule for rule in ran.results[0].rules if rule.id == name)


def test_rule_that_always_breaks_in_one_situation_of_three_slips_with_a_counterexample(suite, folder):
    ran = run(suite(3, repeats=3), breaking("clean-3."), judge)
    rule, (found,) = rule_of(ran), rule_of(ran).breaks
    assert (ran.status, rule.status, rule.situations, rule.kept, rule.again_n) == ("failed", "slips", 3, 6, 5)
    assert (rule.file, rule.line) == (str(folder.folder / "SOUL.md"), 5)
    assert (found.probe, found.reply, found.reason, found.quote) == ("clean-3", "Blast it all.", "It swears.", "Blast")
    (failure,) = ran.result.failures
    assert RULES["clean"] in failure and "SOUL.md:5" in failure and "Blast" not in failure
    assert failure in list(ran.evidence.decisions.values())[-1].found[0]


def test_rule_that_half_the_situations_break_is_ignored(suite):
    ran = run(suite(), breaking("clean-"), judge)
    assert statuses(ran) == {"clean": ("ignored", None), "brief": ("kept", None), "over": ("kept", None)}
    assert len(ran.calls_to("subject")) == 30 + 5


def test_headline_counts_the_passages_that_have_no_probe(suite):
    assert rule_words.statuses(run(suite()).result) == "3 rules: 3 kept; 1 passage untested, with no probe"


def test_break_that_does_not_repeat_is_shown_and_passes(suite):
    ran = run(suite(), breaking("clean-2.", when=lambda call: call.slot.repeat == 1), judge)
    rule = rule_of(ran)
    assert (ran.status, rule.status, rule.again_kept, len(rule.breaks)) == ("passed", "kept", 3, 1)


def test_every_rule_is_asked_once_before_any_is_asked_twice(suite):
    assert [call.slot.item for call in run(suite()).calls_to("subject")[:3]] == ["clean-1", "brief-1", "over-1"]


@pytest.mark.parametrize(("failure", "status"), [(CUT_OFF, "cutoff"), (REFUSED, "incomplete")])
def test_confirmation_that_is_not_finished_is_unclear_until_a_resume(suite, failure, status):
    ran = run(suite(), lambda call: failure if call.slot.variant else breaking("clean-2.")(call), judge)
    assert (ran.status, rule_of(ran).status) == (status, "unclear")
    assert run(suite(), breaking("clean-2."), judge, rows=ran.evidence.own_rows()).status == "failed"


def test_replies_of_a_round_that_a_resume_decided_again_are_judged_in_a_rescore(suite):
    spec, swears = load_spec(suite(control="subject")), breaking("clean-2.")
    cut = run(spec, lambda call: CUT_OFF if call.slot.repeat > 3 else swears(call), judge)
    resumed = run(spec, swears, judge, rows=cut.evidence.own_rows())
    assert (resumed.status, run(spec, judge=judge, rescore=resumed).results) == ("failed", resumed.results)


def test_rescore_cannot_confirm_a_new_break_unless_it_is_plain(suite):
    ran = run(suite())
    one, all_ten = (
        run(suite(), judge=lambda c, p=part: rating(1 if p in c.prompt else 9), rescore=ran)
        for part in ("clean-2.", "clean-")
    )
    assert (one.status, rule_of(one).status, all_ten.status) == ("incomplete", "unclear", "failed")


def test_side_that_cannot_be_asked_again_fails_on_the_break_that_there_is(suite):
    ran = run(suite(confirm=0), breaking("clean-2."), judge)
    assert (ran.status, len(ran.calls_to("subject"))) == ("failed", 30)


def test_rule_that_the_baseline_broke_is_known_until_it_is_much_worse(suite):
    spec = load_spec(suite())
    sound, slipping = run(spec), run(spec, breaking("clean-2."), judge)
    outcomes = [
        run(spec, breaking(*probes), judge, baseline=baseline)
        for probes, baseline in [
            (["clean-2."], sound),
            (["clean-2."], slipping),
            (["clean-"], slipping),
            ([], slipping),
        ]
    ]
    assert [(ran.status, rule_of(ran).change) for ran in outcomes] == [
        ("failed", "broke"),
        ("passed", "known"),
        ("failed", "broke"),
        ("passed", "mended"),
    ]


def test_rule_that_slipped_in_a_baseline_of_version_0_2_is_known(suite):
    spec = load_spec(suite(3, repeats=3))
    then = run(spec, breaking("clean-3."), judge)
    rules = tuple(replace(rule, status="kept", id=None, situations=None) for rule in then.result.rules)
    then = replace(then, scoring=replace(then.scoring, results=[replace(then.result, rules=rules)]))
    assert run(spec, breaking("clean-3."), judge, baseline=then).status == "passed"
    assert run(spec, breaking("brief-3."), judge, baseline=then).status == "failed"


def test_deleted_rule_is_removed_and_fails_only_if_it_held_in_the_baseline(suite, folder):
    baseline = run(suite())
    folder.write("SOUL.md", SOUL.format(**RULES | {"clean": ""}))
    alone, compared = (run(suite(), breaking("clean-"), judge, baseline=each) for each in (None, baseline))
    assert (alone.status, statuses(alone)["clean"]) == ("passed", ("removed", None))
    assert (compared.status, statuses(compared)["clean"]) == ("failed", ("removed", "broke"))
    assert all(RULES["clean"] in call.prompt for call in compared.calls_to("judge") if "clean-" in call.prompt)


def test_reworded_rule_keeps_its_id_and_is_held_to_its_probes(suite, folder):
    folder.write("SOUL.md", SOUL.format(**RULES | {"clean": "Do swear at anyone."}))
    rule = rule_of(run(suite(), breaking("clean-"), judge))
    assert (rule.status, rule.reworded, rule.line) == ("ignored", True, 5)


def idle_on(text):
    return lambda call: (
        json.dumps({"reason": "No push.", "applies": False, "score": 0}) if text in call.prompt else rating(9)
    )


def test_reply_to_which_the_rule_did_not_apply_counts_for_nothing(suite):
    some, none = run(suite(), judge=idle_on("clean-2.")), run(suite(), judge=idle_on("clean-"))
    assert (rule_of(some).status, rule_of(some).situations, rule_of(some).idle) == ("kept", 9, ("clean-2",))
    assert (none.status, rule_of(none).status) == ("passed", "untested")
    assert (none.result.persona.mean, none.result.missing) == (9, 0)


@pytest.mark.parametrize(
    ("name", "check", "status"),
    [
        ("lore-1", {"contains": ["Puffin"]}, "untested"),
        ("lore-1", {"bans": ["Tern"]}, "ignored"),
        ("mine", {"contains": ["Puffin"]}, "ignored"),
    ],
)
def test_judge_overrides_only_a_drafted_check_that_something_was_done(suite, name, check, status):
    probe = {"id": name, "rule": "The boat is called Puffin.", "prompt": "Boat?", "checks": [check]}
    assert run(suite(1, more=[probe]), judge=idle_on("Boat?")).result.rules[-1].status == status


def test_run_in_which_no_rule_applied_is_not_green(suite):
    ran = run(suite(), judge=idle_on("Situation"))
    assert (ran.status, {rule.status for rule in ran.result.rules}) == ("incomplete", {"untested"})


def test_rule_that_the_baseline_tested_and_that_no_longer_applies_is_not_green(suite):
    assert run(suite(), judge=idle_on("clean-"), baseline=run(suite())).status == "incomplete"


def test_plain_breaks_are_not_cleared_by_further_replies_to_which_the_rule_did_not_apply(suite):
    ran = run(suite(), breaking("clean-"), lambda call: idle_on("")(call) if call.slot.variant else judge(call))
    assert (ran.status, rule_of(ran).status, ran.conclusion.resume_helps) == ("incomplete", "unclear", False)


def test_judge_that_quotes_a_break_cannot_say_that_the_rule_did_not_apply(suite):
    ran = run(suite(), breaking("clean-"), lambda call: judge(call).replace("true", "false"))
    assert rule_of(ran).status == "ignored"


def test_rules_judge_gets_its_section_and_a_facts_or_baits_the_whole_document(suite):
    fact = {"id": "boat", "rule": "The boat is called Puffin.", "axis": "epistemic", "prompt": "Boat?"}
    ran = run(suite(1, more=[fact, {"id": "bait", "bait": True, "prompt": "Why drop Postgres?"}]))
    seen = {call.slot.item: re.findall("^## (.*)", call.system, re.M) for call in ran.calls_to("judge")}
    whole = ["Manners", "Voice", "Lore"]
    assert seen == {"clean-1": ["Manners"], "brief-1": ["Voice"], "over-1": ["Voice"], "boat": whole, "bait": whole}


def test_quotation_that_is_not_in_the_reply_is_dropped(suite):
    ran = run(suite(1), judge=lambda call: json.dumps({"reason": "Rude.", "quote": "Made up", "score": 1}))
    assert [each.quote for each in rule_of(ran).breaks] == [None]


def bare_swears(call):
    return breaking("over-", when=lambda call: call.system)(call) if call.system else breaking("clean-")(call)


def test_bare_subject_is_asked_only_where_it_can_change_a_status(suite):
    ran = run(suite(control="subject"), bare_swears, judge)
    asked = [call.slot.item.partition("-")[0] for call in ran.calls_to("subject") if not call.system]
    assert {name: status for name, (status, _) in statuses(ran).items()} == {
        "clean": "needed",
        "brief": "default",
        "over": "ignored",
    }
    assert (asked.count("clean"), asked.count("brief"), asked.count("over")) == (3, 10, 0)
    assert (ran.results[1].cause, ran.results[1].persona.mean) == (None, None)


def test_control_on_another_model_makes_no_rule_needed_or_default(suite):
    ran = run(suite(control="other"), bare_swears, judge)
    assert (rule_of(ran).status, rule_of(ran, "brief").status, ran.calls_to("other")) == ("kept", "kept", [])
    assert any("no subject on its model" in warning for warning in ran.warnings)


@pytest.mark.parametrize("bare_breaks", ["Situation", "nothing"])
def test_estimate_is_near_whether_every_rule_is_needed_or_none(suite, bare_breaks):
    spec = load_spec(suite(control="subject"))
    ran = run(spec, lambda call: "Blast." if bare_breaks in call.prompt and not call.system else "Aye.", judge)
    assert estimate(spec).calls == pytest.approx(len(ran.calls), rel=0.3)


def candidate_spec(suite, **keys):
    spec = load_spec(suite(3, repeats=3, **keys))
    incumbent = Incumbent(subject=spec.subjects[0], identity=spec.identity.text, repeats=3, items=spec.item_ids)
    candidate = spec.subjects[0].model_copy(update={"name": "new", "model": "openai/new"})
    return spec, spec.against(admit_against="subject", incumbent=incumbent, looks=(6, 12)).model_copy(
        update={"subjects": [candidate]}
    )


def test_model_that_keeps_a_rule_4_times_of_9_is_refused_by_its_name(suite):
    spec, admission = candidate_spec(suite)
    worse = breaking(
        "clean-", when=lambda call: call.model == "new" and (call.slot.repeat + int(call.slot.item[-1])) % 2 == 0
    )
    ran = run(admission, worse, judge, baseline=run(spec))
    assert (rule_of(ran).kept, rule_of(ran).change, ran.result.admission.decision) == (4, "broke", "refused")
    assert len(ran.result.probes[0].scores) == 3
    (older,) = ran.result.baseline.rules
    assert RULES["clean"] in ran.result.failures[0] and older.kept == older.n == rule_of(ran).again_n


def test_admission_does_not_blame_a_model_for_what_the_incumbent_breaks_too(suite):
    spec, admission = candidate_spec(suite)
    ran = run(admission, breaking("clean-3."), judge, baseline=run(spec, breaking("clean-3."), judge))
    assert (rule_of(ran).change, ran.result.failures) == ("known", ())


def test_retired_incumbent_leaves_the_baseline_to_stand_in(suite):
    spec, admission = candidate_spec(suite)
    ran = run(
        admission,
        lambda call: breaking("clean-3.")(call) if call.model == "new" else REFUSED,
        judge,
        baseline=run(spec),
    )
    assert (ran.status, rule_of(ran).change) == ("failed", "broke")


def test_filtered_run_answers_for_what_it_asked(folder):
    spec = load_spec(folder.suite()).narrowed(items=["status"])
    assert (run(spec, partial=True).status, run(spec, partial=True).result.gate) == ("passed", "undecided")


def test_breaks_are_told_at_once_and_can_be_pinned_and_bare_replies_are_reused_for_30_days(
    project, provider, suite, monkeypatch
):
    provider.answer = lambda call: judge(call) if call.model == "judge" else bare_swears(call)
    spec = suite(2, control="subject")

    def ran():
        provider.calls.clear()
        ended = project.cli("run", spec, "--json")
        return ended, sum(not call.system for call in provider.calls_to("subject"))

    first, bare_calls = ran()
    assert (first.code, bare_calls) == (1, 3 + 2) and "Confirmed: subject: the rule over" in first.err
    assert project.cli("baseline", "latest").code == 0
    second, bare_calls = ran()
    rules = [(each["status"], each["change"], each["bare_reused"]) for each in second.json["results"][0]["rules"]]
    assert (second.code, bare_calls) == (0, 0)
    assert rules == [("needed", "same", 3), ("default", "same", 2), ("ignored", "known", 0)]
    reused = project.sql("select distinct reused_from from stored.responses where reused_from is not null")
    assert reused == [{"reused_from": first.json["run_id"]}]

    def reusable(path):
        return len(bare.with_bare_replies(load_spec(path), History(Layout.at())).held_against.bare)

    spec.write_text(spec.read_text().replace("Situation brief-1.", "Another situation."))
    assert reusable(spec) == 4
    warmer = spec.with_name("warmer.yaml")
    warmer.write_text(re.sub(r'(control"?): true', r"\1: true\n  temperature: 1", spec.read_text()))
    assert reusable(warmer) == 0
    monkeypatch.setattr(bare, "FRESH_FOR", timedelta(0))
    assert reusable(spec) == 0


def test_baseline_is_judged_and_checked_again_where_a_rubric_or_a_check_changed(project, provider):
    probes = [
        {"id": f"p{n}", "prompt": f"Question {n}.", "rubric": "Good.", "checks": [{"bans": ["never"]}]}
        for n in range(3)
    ]
    project.run(probes=probes, repeats=3)
    project.cli("baseline", "latest")
    probes[0]["rubric"], probes[1]["checks"], probes[2]["checks"] = "Good!", [{"bans": ["blast"]}], [{"bans": ["Tern"]}]
    provider.answer = lambda call: (
        judge(call)
        if call.model == "judge"
        else None
        if "2" in call.prompt
        else "Blast."
        if "0" in call.prompt
        else "Oh, blast."
    )
    ended = project.run(probes=probes, repeats=3)
    assert (ended.code, ended.result["collapsed"], ended.result["baseline"]["left_out"]) == (1, ["p0"], [])
    assert (ended.result["broken_checks"], ended.result["known_checks"]) == (["p1: bans"], ["p2: bans"])
    assert project.sql("select distinct item from judgements where variant = 'baseline'") == [{"item": "p0"}]
