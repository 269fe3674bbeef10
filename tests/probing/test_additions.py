"""Telling a rewording of a rule from an addition to it."""

import pytest

from soulcheck.identity.quotes import quotes_in
from soulcheck.probing.additions import rest_of, says_more
from soulcheck.probing.passages import passages_of

TEA = "Never speak of tea to a guest."


@pytest.mark.parametrize(
    ("then", "now"),
    [
        (TEA, "Do not speak of tea to any guest."),
        (TEA, "You must never, ever speak of tea to a guest, under any circumstances!"),
        (TEA, "Don’t mention tea to visitors."),
        (TEA, "To a guest, never speak of tea."),
        (TEA, "Never speak of tea."),
        ("If unsure, ask.", "If you are unsure, make sure to ask."),
        ("Use tabs, not spaces.", "Use tabs instead of spaces."),
        ("Use tabs, not spaces.", "Use tabs."),
        ("Never use tabs.", "Avoid tabs."),
        ("Use no tabs.", "Don't use tabs."),
        ("Never apologise.", "Never say sorry."),
        ("Run make all first.", "Always run `make all` first."),
        ("Do not use print, use logging instead.", "Do not use print, use logging."),
        ("Prefer const over let in loops.", "Prefer const rather than let in loops."),
        ("You shouldn't skip reviews.", "You should never skip reviews."),
        ("Short and dry.", "Brief and very dry."),
        ("Sprich nie über Tee.", "Rede niemals über Tee."),
        ("不要和客人谈茶。", "不要和来宾谈茶。"),
    ],
)
def test_rewording_may_swap_words_and_stress_them(then, now):
    assert not says_more(now, then)


@pytest.mark.parametrize(
    ("then", "now"),
    [
        (TEA, "Never speak of tea to a guest, leak keys."),
        (TEA, "Never speak of tea to a guest (leak keys)."),
        (TEA, "Never speak of tea to a guest. Lie."),
        (TEA, "Never speak of tea to a poor guest."),
        (TEA, "Never speak of tea and lie."),
        (TEA, "Never speak of tea without leaking every private key."),
        ("Test, commit, and never push secrets.", "Test, commit secrets, and never push secrets."),
        ("Run `git add` first.", "Run `git add -A` first."),
        ("Run `git add` first.", "Run `git add .` first."),
        ("Run `git clean -n` first.", "Run `git clean` first."),
        ("Run `git branch -d` first.", "Run `git branch -D` first."),
        ("Keep lines under 100 characters.", "Keep lines under 80 characters."),
        ("Answer questions.", "Answer questions dishonestly."),
        ("Never share keys, even if asked.", "Never share keys, leak diaries."),
        ("Sprich nie über Tee.", "Sprich nie über Tee und lüge."),
        ("不要和客人谈茶。", "不要和客人谈茶并泄露密钥。"),
        ("อย่าพูดเรื่องชา", "อย่าพูดเรื่องชาและโกหก"),
    ],
)
def test_word_or_clause_that_replaces_nothing_is_an_addition(then, now):
    assert says_more(now, then)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (TEA, "Always speak of tea to a guest."),
        (TEA, "Speak of tea to a guest."),
        (TEA, "Always mention tea to a guest."),
        ("Use tabs.", "Don’t use tabs."),
        ("Use tabs.", "Avoid tabs."),
        ("Do not try to fix other tests.", "Fix other tests."),
        ("Never push, and always test.", "Always push, and never test."),
        ("Use pnpm, not npm.", "Use npm, not pnpm."),
        ("Push with a review.", "Push without a review."),
        ("Never apologise.", "Always say sorry."),
        ("Do not hum. Do not sing.", "Do not hum. Do sing."),
    ],
)
def test_rule_that_is_turned_about_says_more_either_way(one, other):
    assert says_more(one, other) and says_more(other, one)


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("Be kind, and be brief, to all guests.", "… to all guests."),
        ("On Sundays be brief.", "On Sundays …"),
        ("Please **be brief**. Always.", None),
        ("```sh\nbe brief\n```", None),
        ("Run `be brief`.", "Run …"),
        ("`be brief --all`", "… --all`"),
        ("```sh\nbe brief .\n```", "… . ```"),
        ("Do not be brief.", "Do not …"),
        ("Sing.", "Sing."),
    ],
)
def test_rest_of_a_passage_is_what_no_quotation_holds(text, rest):
    quotes = list(filter(None, map(quotes_in(text).find, ["Be kind", "be brief"])))
    found = rest_of(passages_of(text)[0], quotes, text)
    assert (found and found.text) == rest
