"""A text as words, in a form in which two texts can be compared."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from soulcheck.publish.leaks.spans import MARKER

# A word ends where its script does, since a Korean or Japanese particle follows a password with no space.
_OWN_SCRIPT = r"\p{Hangul}\p{Han}\p{Katakana}\p{Hiragana}ー"
_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_OWN_SCRIPT}]]+"
_WORD = regex.compile(
    rf"{MARKER}(*SKIP)(*FAIL)|\p{{Hangul}}+|\p{{Han}}+|[\p{{Katakana}}ー]+|\p{{Hiragana}}+"
    rf"|{_LETTERS}(?:['’](?=(?:t|re|ve|ll|m|d)\b){_LETTERS})?",
    regex.V1,
)
_JOINT = regex.compile(r"""[^\s"“”«»`,;()\[\]—…、。「」'’]{1,3}""")
_PARTICLE = regex.compile(r"(?<=\p{Hangul}{2})(?:[은는이가을를의에와과도로만]|에서|으로|이?라고|이?라는|입니다|이다)$")

Key = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Word:
    key: str
    start: int
    end: int
    gap: str
    """What stands between it and the word before."""
    is_capitalised: bool

    @property
    def is_joined(self) -> bool:
        """Whether the word is joined to the one before, as is the second part of db-prod or of tern.local."""
        return bool(_JOINT.fullmatch(self.gap))


def words_in(text: str) -> list[Word]:
    words: list[Word] = []
    done = 0
    for found in _WORD.finditer(text):
        key = _PARTICLE.sub("", unicodedata.normalize("NFKC", found[0]).casefold().replace("’", "'"))
        gap = text[done : found.start()] if words else ""
        # A particle, or a word in another script, is no part of the word before.
        words.append(Word(key, *found.span(), gap or " " * bool(words), found[0].istitle()))
        done = found.end()
    return words


def tokens_in(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """The words that stand together without a space."""
    return split(words, lambda pair: pair[1].is_joined)


def split(words: Sequence[Word], go_together: Callable[[Sequence[Word]], bool]) -> Iterator[Sequence[Word]]:
    starts = [place for place in range(len(words)) if not (place and go_together(words[place - 1 : place + 1]))]
    return (words[start:end] for start, end in pairwise([*starts, len(words)]))


def key_of(words: Sequence[Word]) -> Key:
    return tuple(word.key for word in words)
