"""Wording probes on rows in memory, and `url` subjects against a local server."""

import json
import re
from pathlib import Path

import pytest

from soulcheck.kinds.labels.reading import Vocabulary
from soulcheck.spec.endpoint import compile_path
from soulcheck.spec.loading import load_spec
from tests import in_memory
from tests.provider import Raw

EXAMPLE = Path(__file__).parents[2] / "specs/labels/whose-fact.yaml"
FIXTURES = [{"id": f"c{n}", "text": f"character {n}", "gold": "character", "provenance": "script"} for n in range(8)]
FIXTURES += [{"id": f"u{n}", "text": f"user {n}", "gold": "user"} for n in range(2)]
TWO = {"A": {}, "C": {"character": "me"}}
TRUNCATED = in_memory.Answer("us", "truncated", code="length")


def write(project, **keys):
    spec = {"kind": "labels", "prompt": 'Use {labels}\nNote: {text}\nAs {"label": "…"}', "fixtures": FIXTURES}
    spec |= {"classes": ["user", "character"], "variants": TWO, "target": "character", "backoff": 0.01}
    spec |= {"guards": [{"gold": "user", "predicted": "character"}], "subjects": [project.provider.model("m")], **keys}
    return project.write("labels.yaml", spec)


def run(project, **keys):
    ended = project.cli("run", write(project, **keys), "--json")
    return ended, {result["variant"]: result for result in ended.json.get("results", [])} if ended.code != 2 else {}


def asked(call):
    """The word on offer for the character, and the fixture's gold."""
    return re.search(r"Use user, (\w+)\nNote: (\w+)", call.prompt).groups()


def test_subject_that_ignores_a_vocabulary_gets_no_delta_for_it(folder):
    def answer(call):
        word, gold = asked(call)
        return json.dumps({"label": {"character": "user", "me": gold}.get(word, word if gold != "user" else gold)})

    ran = in_memory.run(write(folder, variants={"A": {}, "B": {"character": "yourself"}, **TWO}, repeats=3), answer)
    _, b, c = ran.results
    assert ran.status == "passed"
    assert (b.verdict, b.delta, b.n_target) == ("higher", 1, 8)
    assert b.p == pytest.approx(2 / 2**8)
    assert (c.verdict, c.delta, c.recall) == ("uninterpretable", None, 1)
    assert (c.adherence, c.adherence_changed, c.reverted) == (0.2, 0, 0.8)
    assert [guard.delta for guard in c.guards] == [None, None]
    assert "about 57" in " ".join(ran.warnings)
    assert "uninterpretable" in ran.shown


def test_unscorable_and_omitted_count_as_wrong_and_a_rescore_applies_an_alias(folder):
    odd = {"character 0": "memo", "character 1": "{}"}
    ran = in_memory.run(
        write(folder), lambda call: next((v for k, v in odd.items() if k in call.prompt), asked(call)[1])
    )
    a = ran.by("variant")["A"]
    assert (ran.status, len(ran.calls)) == ("passed", 20)
    assert (a.recall, a.unscorable, a.omitted, a.off_menu, a.n) == (0.75, 1, 0.1, 0.1, 10)
    again = in_memory.run(write(folder, aliases={"memo": "character"}), rescore=ran)
    a = again.by("variant")["A"]
    assert (a.recall, a.unscorable, a.off_menu, again.calls) == (0.875, 0, 0.1, [])


def test_subject_that_gives_no_label_is_not_measured(folder):
    ran = in_memory.run(write(folder), lambda call: "{}")
    assert ran.status == "incomplete" and "no label under any wording" in ran.conclusion.unfinished


def test_reference_that_is_ignored_leaves_every_variant_without_a_delta(folder):
    c = in_memory.run(write(folder), lambda call: "me" if asked(call)[1] == "character" else "user").by("variant")["C"]
    assert (c.adherence, c.delta, c.verdict) == (1, None, "uninterpretable")


@pytest.mark.parametrize(("failure", "status"), [(TRUNCATED, "incomplete"), (in_memory.CUT_OFF, "cutoff")])
def test_failed_call_is_missing_until_a_resume(folder, failure, status):
    ran = in_memory.run(write(folder), lambda call: failure if "character 7" in call.prompt else "user")
    c = ran.by("variant")["C"]
    assert (ran.status, c.unscorable, c.missing) == (status, 0, 1)
    resumed = in_memory.run(write(folder), lambda call: "user", rows=ran.evidence.own_rows())
    assert (resumed.status, [result.n for result in resumed.results]) == ("passed", [10, 10])


def test_empty_replies_are_resumed_into_the_views_and_rescored_without_a_call(project, provider):
    provider.answer = lambda call: ""
    ended, by = run(project)
    assert ended.code == 3 and "the reply is empty" in ended.json["cause"]
    assert (by["A"]["recall"], by["A"]["missing"]) == (None, 10)
    assert not any("response_format" in call.body for call in provider.calls)

    provider.answer = lambda call: "memo"
    assert project.cli("resume", "latest").code == 0
    provider.calls.clear()
    write(project, aliases={"memo": "user"})
    assert (project.cli("rescore", "latest").code, provider.calls) == (0, [])
    assert project.sql("select n from wordings") == [{"n": 10}] * 2
    cell = "select predicted, fixtures from confusions where variant = 'A' and gold = 'character'"
    assert project.sql(cell) == [{"predicted": "user", "fixtures": 8}]


def test_endpoint_is_scored_by_its_raw_tokens(project, provider, monkeypatch):
    def answer(call):
        gold, word = call.body["note"].split()[0], call.body.get("words", {}).get("character", "character")
        tokens = [] if call.body["note"] == "character 0" else [word] if gold == "character" else ["user", "user", word]
        return Raw(200, {"facts": [{"raw": token, "about": "user"} for token in tokens]})

    provider.answer = answer
    monkeypatch.setenv("MY_KEY", "key-1234567890")
    subject = {"url": provider.url, "body": {"note": "{text}", "words": "{vocabulary}"}, "path": "facts[*].raw"}
    ended, by = run(project, subjects=[subject | {"api_key_env": "MY_KEY"}], prompt=None)
    assert (ended.code, by["C"]["recall"], by["C"]["omitted"], by["C"]["delta"]) == (0, 0.875, 0.1, 0)
    assert by["C"]["guards"][0]["rate"] == 1
    sent = [call.body.get("words", "absent") for call in provider.calls]
    assert sent.count("absent") == sent.count({"user": "user", "character": "me"}) == 10
    assert provider.calls[0].headers["authorization"] == "Bearer key-1234567890"


def test_endpoints_422_stops_the_run_with_its_message(project, provider):
    provider.answer = lambda call: Raw(422, {"detail": "me is reserved"})
    ended, _ = run(project, subjects=[{"url": provider.url}])
    assert ended.code == 2
    assert "me is reserved" in ended.err + ended.out


def test_endpoint_answers_a_suite_with_no_settings(project, provider):
    provider.answer = lambda call: Raw(200, {"reply": f"Tern, turn {len(call.turns)}"})
    probes = [{"id": "who", "turns": ["Who {text}?", "Sure?"], "checks": [{"contains": ["Tern"]}]}]
    ended = project.run(subjects=[{"url": provider.url}], judges=None, probes=probes)
    assert (ended.code, ended.result["arm"]) == (0, "home")
    assert (provider.calls[1].turns, provider.calls[1].system) == (["Who {text}?", "Sure?"], "")


def test_ab_test_stops_when_an_endpoint_would_get_neither_side(project, provider):
    spec = {"kind": "ab", "identity": "SOUL.md", "section": "Voice", "scenarios": [{"id": "s", "prompt": "Hello"}]}
    spec |= {"rubric": {"on_axis": [{"name": "dry", "description": "Is dry.", "levels": {1: "No", 5: "Yes"}}]}}
    spec |= {"subjects": [{"url": provider.url, "body": {"q": "{prompt}"}}], "judges": [provider.model("judge")]}
    ended = project.cli("run", project.write("ab.yaml", spec))
    assert (ended.code, provider.calls) == (2, [])
    assert "{system}" in ended.err


def test_placeholders_in_a_fixture_arrive_as_typed(folder):
    ran = in_memory.run(write(folder, fixtures=[FIXTURES[0] | {"text": r"{labels} {text} {0} \1"}], guards=[]))
    assert 'Use user, me\nNote: {labels} {text} {0} \\1\nAs {"label": "…"}' in [call.prompt for call in ran.calls]


@pytest.mark.parametrize("path", ["a.0.raw-label", '$.a[0]."raw-label"', "a.*.raw-label"])
def test_path_is_dotted_or_jmespath(path):
    assert compile_path(path).search({"a": [{"raw-label": "me"}]}) in ("me", ["me"])


@pytest.mark.parametrize(
    ("reply", "reading", "predicted"),
    [
        ('```json\n{"label": "Me"}\n```', "offered", "character"),
        ('Here it is: {"label": "both of us"}', "offered", "both"),
        ('"ME".', "offered", "character"),
        ("```\nme\n```", "offered", "character"),
        ("Both.", "reverted", "both"),
        ("myself", "off_menu", "character"),
        ("yourself", "off_menu", None),
        ("memo", "off_menu", None),
        ("not me", "off_menu", None),
        ('{"label": "me"} or {"label": "user"}', "off_menu", None),
        ('["me", "user"]', "offered", None),
        ('{"label": null}', "omitted", None),
        ("{}", "omitted", None),
        ("[]", "omitted", None),
    ],
)
def test_reply_is_read_through_the_variants_own_words(reply, reading, predicted):
    spec = load_spec(EXAMPLE)
    labelled = Vocabulary(spec, "C").label(spec.fixtures[0], {1: reply})
    assert (labelled.tokens[0].reading, labelled.predicted) == (reading, predicted)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"variants": {"A": {}, "C": {"character": "me", "user": "Me."}}}, "would mean both"),
        ({"variants": {"A": {}, "C": {"character": "user", "user": "you"}}}, "would mean both"),
        ({"variants": {"A": {}, "C": {"charcter": "me"}}}, 'did you mean "character"'),
        ({"variants": {"A": {}}}, "at least 2"),
        ({"aliases": {"me": "user"}}, "in variant C"),
        ({"aliases": {"I": "self"}}, "not a class"),
        ({"target": "self"}, "not a class"),
        ({"fixtures": [FIXTURES[0] | {"gold": "self"}]}, "fixtures[0].gold"),
        ({"fixtures": [FIXTURES[0] | {"provenance": " "}]}, "fixtures[0].provenance"),
        ({"prompt": "Label {text}"}, "has no {labels}"),
        ({"body": {"note": "{text}"}}, "same request"),
        ({"body": {"note": "{text}", "words": "{vocab}"}}, 'did you mean "vocabulary"'),
        ({"body": {"note": {"text": None}}}, "put it in quotes"),
        ({"path": "facts[*"}, "not a path"),
    ],
)
def test_bad_spec_is_refused_before_any_call(folder, provider, keys, message):
    if keys.keys() & {"body", "path"}:
        keys = {"subjects": [{"url": provider.url, **keys}]}
    ended = folder.cli("run", write(folder, **keys))
    assert (ended.code, provider.calls) == (2, [])
    assert message in " ".join(ended.err.split())
