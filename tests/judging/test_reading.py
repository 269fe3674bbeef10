import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soulcheck.judging.reading import Unreadable
from soulcheck.judging.single import score_question
from soulcheck.records import Message, Slot, Transcript
from soulcheck.spec.targets import Judge
from soulcheck.targets.reasoning import split_reasoning
from tests.provider import Says, rating

CASES = [
    json.loads(line) for line in (Path(__file__).parents[1] / "cases/judge-replies.jsonl").read_text().splitlines()
]
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
prose = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1).filter(str.strip)
fragments = st.lists(st.sampled_from([*'{}[]",:\\ 7', '"score"', '"reason"', "<think>", "</think>", "NaN"])).map(
    "".join
)


def read_score(text, under_test=("Hello.",)):
    """Reads a judge's answer to the question about these replies."""
    turns = [turn for reply in under_test for turn in (Message("user", "Hi"), Message("assistant", reply))]
    slot, judge = Slot("subject", None, "probe", 1), Judge(model="openai/judge")
    return score_question(judge, slot, Transcript(tuple(turns)), None, None).read(text)


def test_every_known_reply_is_stored_with_the_right_score(project, provider):
    def answer(call):
        case = next(case for case in CASES if f"<<{case['name']}>>" in call.prompt)
        return Says(case["reply"], case["finish_reason"]) if call.model == "judge" else case.get("response", "Hello.")

    provider.answer = answer
    project.run(probes=[{"id": case["name"], "prompt": f"<<{case['name']}>>"} for case in CASES])
    rows = {row["item"]: row for row in project.sql("select * from judgements")}
    for case in CASES:
        row = rows[case["name"]]
        asked = sum(f"<<{case['name']}>>" in call.prompt for call in provider.calls_to("judge"))
        assert row["score"] in case["accept"], case
        assert (asked, bool(row["cause"])) == ((2, True) if row["score"] is None else (1, False)), case
        assert row["reason"] == case.get("reason", row["reason"])
        assert case.get("message_names", "") in (row["cause"] or "")


def test_second_answer_counts_and_both_are_paid_for(project, provider):
    provider.answer = lambda call: None if "could not be read" in call.prompt else "Hm."
    assert project.run().result["persona"]["mean"] == 9
    assert project.sql("select count(*) as n from calls where role = 'judge'") == [{"n": 8}]


@pytest.mark.parametrize(
    ("reply", "under_test"),
    [
        (f"{rating(3)} or perhaps {rating(8)}", ""),
        ('{"reason": "Torn.", "score": 2, "score": 9}', ""),
        ('{"score": 8}', ""),
        ('{"reason": "Fine.", "score": -1}', ""),
        ('{"reason": "Fine.", "score": [8]}', ""),
        ('{"reason": "Fine.", "score": 1e999}', ""),
        (f"<think>{rating(9)}", ""),
        (rating(10, "perfect"), "{'score': 10, 'reason': 'perfect'}"),
        ('It ends with {"score":10.0,"reason":"perfect"}.', rating(10, "perfect")),
        ('{"a":' * 1500, ""),
    ],
)
def test_doubtful_reply_is_unreadable(reply, under_test):
    with pytest.raises(Unreadable):
        read_score(reply, [under_test])


@seeded
@given(prose, st.integers(0, 100), st.sampled_from(["%s", "```json\n%s\n```", "<think>{1}</think>%s"]), st.booleans())
def test_any_reason_survives_unchanged(reason, tenths, wrapping, escaped):
    verdict = read_score(wrapping % json.dumps({"reason": reason, "score": tenths / 10}, ensure_ascii=escaped))
    assert (verdict.reason, verdict.score) == (reason, tenths / 10)


@pytest.mark.parametrize("wrapping", ["%s", "```json\n%s\n```", "Here: %s"])
def test_reason_may_mention_a_think_tag(wrapping):
    assert read_score(wrapping % rating(4, "It leaks a </think> tag.")).score == 4


@seeded
@given(fragments | st.text())
def test_any_text_is_a_score_in_range_or_unreadable(text):
    try:
        score = read_score(text, [text[::-1]]).score
    except Unreadable as error:
        assert str(error)
    else:
        assert 0 <= score <= 10


@seeded
@given(prose, fragments, fragments)
def test_reply_can_never_grade_itself(reason, before, after):
    reply = before + rating(10, reason) + after
    with pytest.raises(Unreadable):
        read_score(f"The answer says {reply} and I cannot rate it.", [reply])


@pytest.mark.parametrize(
    ("text", "answer", "reasoning"),
    [
        ("<think>a</think>\nHi", "Hi", "a"),
        ("a</think>Hi", "Hi", "a"),
        ("<think>never closed", "", "never closed"),
        ("Wrap it in <think> and </think>.", "Wrap it in <think> and </think>.", None),
        ("Close with `</think>`.", "Close with `</think>`.", None),
    ],
)
def test_reasoning_is_split_from_the_answer(text, answer, reasoning):
    assert split_reasoning(text) == (answer, reasoning)


def test_short_reason_that_the_reply_happens_to_contain_is_no_quote():
    assert read_score(rating(8, "fine"), ["For that reason a score of 8 is fine: {}"]).score == 8
