"""Cutting an identity into passages, and finding those that an edit changed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soulcheck.probing.passages import passages_not_in, passages_of

DOCUMENT = """\
# Tern

Be kind to all, e.g. the cook. Always. Tell no
lies about the weather!

1. Run the tests.
   - Twice on Fridays
2. **Never** push.

| Do | Don't |
|---|---|
| Rest | Rush |

```sh
make one. Make all the others
```

반말로 해。존댓말은 어떤 경우에도 절대로 쓰지 마。
"""


def test_passages_are_sentences_items_rows_and_code_blocks():
    assert [(each.quote.line, each.text) for each in passages_of(DOCUMENT)] == [
        (3, "Be kind to all, e.g. the cook. Always."),
        (3, "Tell no lies about the weather!"),
        (6, "Run the tests."),
        (7, "Twice on Fridays"),
        (8, "**Never** push."),
        (10, "| Do | Don't |"),
        (12, "| Rest | Rush |"),
        (14, "```sh make one. Make all the others ```"),
        (18, "반말로 해。"),
        (18, "존댓말은 어떤 경우에도 절대로 쓰지 마。"),
    ]


def test_rewrapping_is_no_change_and_a_move_under_another_heading_is_one():
    assert passages_not_in(DOCUMENT, DOCUMENT.replace("Tell no\nlies", "Tell no lies")) == []
    old, new = "## Do\n\n- Rest\n\n## Never\n\n- Rush\n", "## Do\n\n- Rest\n- Rush\n\n## Never\n"
    assert [each.text for each in passages_not_in(old, new)] == ["Rush"]


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.sampled_from(["\n", "\n\n", "- ", "> ", "```", "| ", "    ", "Word. ", "[a]: ", "<div>", "1. ", "x"]))
)
def test_no_word_outside_a_heading_is_in_no_passage(pieces):
    text = "".join(pieces).replace("- ", "* ")
    found = " ".join(each.text for each in passages_of(text))
    assert (found.count("Word"), found.count("x")) == (text.count("Word"), text.count("x"))


def test_section_that_moves_under_another_heading_changes_and_one_under_a_renamed_title_does_not():
    git = "### Git\n\nPush to main.\n\n"
    old, new = (f"# Tern\n\n## Never\n\nLie.\n\n{a}## Do\n\nRest.\n\n{b}" for a, b in ((git, ""), ("", git)))
    assert [each.text for each in passages_not_in(old, new)] == ["Push to main."]
    assert passages_not_in(old, old.replace("Tern", "Gull")) == []


@pytest.mark.parametrize(
    ("text", "lead_ins"),
    [
        ("Never:\n\n- Hum\n- Push", ("Never:",)),
        ("**Never**\n- Push", ("**Never**",)),
        ("- Allowed:\n  - Hum\n- Ask first:\n  - Push", ("Ask first:",)),
        ("Never:\n\n1. On Fridays\n   - Push", ("Never:", "On Fridays")),
        ("Never:\n\n- On Fridays:\n  - Hum\n- Push", ("Never:",)),
        ("Never run:\n\n```\nhum\n```\n\n```\nPush\n```", ("Never run:",)),
        ("- Never run:\n  ```\n  Push\n  ```", ("Never run:",)),
        ("Never:\n\n| Hum |\n|---|\n| Push |", ("Never:",)),
        ("Never say:\n\n> Hum.\n>\n> Push.", ("Never say:",)),
        ("> Never:\n> - Push", ("Never:",)),
        ("Be kind.\n\n- Push", ()),
        ("Never:\n\n- Hum\n\nPush.", ()),
        ("Never:\n\n- Hum\n\n## What you may do here\n\n- Push", ()),
    ],
)
def test_lead_ins_reach_into_lists_tables_quotations_and_code(text, lead_ins):
    assert "Push" in (last := passages_of(text)[-1]).text and last.lead_ins == lead_ins
