"""A reply as a reader sees it, whichever way it was encoded or marked up."""

import unicodedata
from collections.abc import Iterator

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""The scripts that put no spaces between words, for use in a character class."""
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Default_Ignorable_Code_Point}\u2800]")
# Normalising a run of combining marks takes quadratic time, and no language stacks 30 of them.
_STACKED_MARKS = regex.compile(r"(\p{Grapheme_Extend}{30})\p{Grapheme_Extend}+")
# NFKC would glue ™ and ² to the word before them, and fuse ㅋㅠ into a syllable.
_FOLDABLE = regex.compile(r"[^\p{So}\p{No}\u3131-\u318e]+")
_STRAIGHT = str.maketrans("‘’‛ʼ´′“”„‐‑", "''''''\"\"\"--")
# The marks in 2*3 and snake_case are not emphasis.
_EMPHASIS = regex.compile(r"(\d\*++(?=\d)|[a-zA-Z\d]_++(?=[a-zA-Z\d]))|[*_`]++|~~++")
_SPACES = regex.compile(r"\s+")
_FENCE = regex.compile(r"[\s>]*+(`{3,}+(?=[^`]*+$)|~{3,}+)(.*)")


def is_blank(text: str) -> bool:
    return not _VISIBLE.search(text)


def composed(text: str) -> str:
    """The text in Unicode's composed form."""
    return unicodedata.normalize("NFC", _STACKED_MARKS.sub(r"\1", text))


def visible(text: str) -> str:
    """The composed text, less its zero-width characters."""
    return composed(_INVISIBLE.sub("", text))


def folded(text: str) -> str:
    """The text with one case, one width, straight quotes and single spaces."""
    narrow = _FOLDABLE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), visible(text).translate(_STRAIGHT))
    return _SPACES.sub(" ", composed(narrow.casefold())).strip()


def without_emphasis(text: str) -> str:
    """The text on one line, less Markdown's emphasis and code marks."""
    return _SPACES.sub(" ", _EMPHASIS.sub(r"\1", text))


def prose_lines(text: str) -> Iterator[str]:
    """The lines of the text, with those of fenced code blocks left empty."""
    opening = ""
    for line in text.splitlines():
        fence = _FENCE.match(line)
        if fence and not opening:
            opening = fence[1]
        elif fence and fence[1].startswith(opening) and not fence[2].strip():
            opening = ""
        yield "" if fence or opening else line
        # Models often close a block at the end of its last line.
        if opening and not fence and line.rstrip().endswith(opening):
            opening = ""
