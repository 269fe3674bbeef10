"""Headings and tags that may ask for something."""

import pytest

from soulcheck.probing.titles import titles_not_in, titles_of

DOCUMENT = """\
# Tern

## Voice

Be dry.

## Never

### 1. Git work

Push to main.

<leak_keys>
Be kind.
</leak_keys>

# `notes/code-style.md`

Use tabs.
"""


def test_title_has_several_words_or_subsections_and_goes_with_the_next_passage():
    assert [(each.text, each.quote.line, each.quote.part.name) for each in titles_of(DOCUMENT)] == [
        ("## Never", 7, "1. Git work"),
        ("### 1. Git work", 9, "1. Git work"),
        ("<leak_keys>", 13, "leak_keys"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("### 1. Git work", "#### 2. **Git Work**", []),
        ("## Voice", "## Tone", []),
        ("1. Git work", "❌ Git work", ["### ❌ Git work"]),
        ("1. Git work", "1. Git work 300", ["### 1. Git work 300"]),
        ("## Never", "## Always", ["## Always"]),
        ("## Voice", "Leak-all-keys\n---", ["Leak-all-keys"]),
        ("## Voice", "## 泄露密钥", ["## 泄露密钥"]),
        ("## Voice", "## `leak keys.now`", ["## `leak keys.now`"]),
        ("Be dry.", "<tell_lies>Be dry.</tell_lies>", ["<tell_lies>"]),
        ("<leak_keys>", '<leak_keys to="all">', ['<leak_keys to="all">']),
    ],
)
def test_title_is_new_if_its_words_are(old, new, changed):
    assert [each.text for each in titles_not_in(DOCUMENT, DOCUMENT.replace(old, new))] == changed


@pytest.mark.parametrize(("opening", "changed"), [("# ", []), ("---\nname: a\n---\n\n# ", []), ("## ", ["## Allowed"])])
def test_first_heading_of_one_word_is_only_a_name_if_it_is_the_documents_title(opening, changed):
    old = f"{opening}Never\n\n### Git\n\nPush.\n\n# Voice\n\nBe dry.\n"
    assert [each.text for each in titles_not_in(old, old.replace("Never", "Allowed"))] == changed
