"""Texts without what makes no difference to their meaning, so that two versions can be compared."""

import unicodedata

import regex

from soulcheck.checks.text import UNSPACED
from soulcheck.identity.wording import STRAIGHT_QUOTES

_WORD = regex.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_BOLD = regex.compile(r"(?<![\w/])\*\*(?![\s/])|(?<![\s/])\*\*(?![\w/])")
_ORDINAL = regex.compile(
    r"^(\W*)(?:\d+(?:\.\d+)+\.?|\d+[.:)]|(step|phase|stage|part|section|chapter|rule) \d+\b)", regex.I
)
_MARKS_OF_A_TITLE = regex.compile(r"^#+|#+$|</[^<>\s]+\s*>|[*_`:]")


def words_in(text: str) -> list[str]:
    """In a script that has no spaces, each sign counts as a word."""
    return _WORD.findall(unicodedata.normalize("NFC", text).casefold())


def unstyled(text: str) -> str:
    """Return the text with no bold type, and with straight quotation marks."""
    return _BOLD.sub("", text).translate(STRAIGHT_QUOTES)


def bare_title(title: str) -> str:
    """Return a heading or a tag without its level, its ordinal, its emphasis and its capitals."""
    title = _ORDINAL.sub(r"\1\2", _MARKS_OF_A_TITLE.sub(" ", title).strip())
    return " ".join(title.translate(STRAIGHT_QUOTES).casefold().split())
