"""Which words are ordinary, by wordfreq's lists."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import regex
from wordfreq import available_languages, get_frequency_dict, read_cBpack

from soulcheck.litellm_data import vocabulary

# As shares of running text.
ORDINARY, ORDINARY_IN_A_PHRASE, COMMON, _GRAMMATICAL = 2e-6, 5e-6, 2e-5, 7e-4
_MOSTLY = 0.7
_SMALL_NUMBER = regex.compile(r"\d\d?(?:st|nd|rd|th|am|pm|[kmg]?[bgms]|[hkx]|min)?")
_JOINS_ITS_ENDINGS = regex.compile(r"[\p{Hangul}\p{Han}]+")


@dataclass(frozen=True)
class Lexicon:
    """English, and one other language. It takes words in lower case."""

    language: str

    @classmethod
    def of(cls, words: Sequence[str]) -> "Lexicon":
        """The one that knows these words best."""
        words = [word for word in words if word.isalpha()]
        if sum(word in _shares("en") for word in words) >= _MOSTLY * len(words):
            return cls("en")
        stems = [word[:2] if _JOINS_ITS_ENDINGS.fullmatch(word) else word for word in words]
        languages = sorted(available_languages("small"))
        return cls(max(languages, key=lambda each: sum(stem in _commonest(each) for stem in stems)))

    def is_grammatical(self, word: str) -> bool:
        """Such as "the", "with" and "up"."""
        return not word.isdigit() and self._share(word) >= _GRAMMATICAL

    def knows(self, word: str, share: float = ORDINARY) -> bool:
        if any(map(str.isdigit, word)):
            return bool(_SMALL_NUMBER.fullmatch(word))
        stems = range(1, len(word)) if _JOINS_ITS_ENDINGS.fullmatch(word) else ()
        return self._share(word) >= share or any(
            self._share(word[:end]) >= share and self._is_ending(word[end:]) for end in stems
        )

    def _is_ending(self, text: str) -> bool:
        parts = range(1, min(len(text), 4) + 1)
        return not text or (
            len(text) < 8 and any(self._share(text[:n]) >= _GRAMMATICAL and self._is_ending(text[n:]) for n in parts)
        )

    def _share(self, word: str) -> float:
        return max(_shares("en").get(word, 0), _shares(self.language).get(word, 0))


def capital_rarity(word: str) -> float:
    """Say how much rarer a word is with a capital than without: 0.1 for "john", 2 for "bill" and 10 for "gives".

    wordfreq's lists have no case, so this is the ratio of the two spellings' ranks among a tokenizer's tokens.
    """
    capital, small = (_token_ranks().get(f" {each}".encode()) for each in (word.title(), word))
    return 0 if small is None else math.inf if capital is None else capital / small


_token_ranks = cache(vocabulary)


@cache
def _shares(language: str) -> Mapping[str, float]:
    shares: Mapping[str, float] = get_frequency_dict(language, "small")
    return shares


@cache
def _commonest(language: str) -> frozenset[str]:
    """Return the words that are commoner than one in 30,000. To keep every language's whole list would take 300 MB."""
    return frozenset(word for words in read_cBpack(available_languages("small")[language])[:450] for word in words)
