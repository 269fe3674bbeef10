"""The second barrier: what a text repeats of a private one, but for ordinary language. It needs no secret's shape."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import regex

from soulcheck.publish.leaks.corpus import A_PHRASE, NAMES_A_SECRET, STARTS_A_SENTENCE, Corpus, near, told_in
from soulcheck.publish.leaks.spans import LeakSpan, merged
from soulcheck.publish.leaks.vocabulary import COMMON, ORDINARY, ORDINARY_IN_A_PHRASE, Lexicon, capital_rarity
from soulcheck.publish.leaks.words import Key, Word, key_of, split, tokens_in, words_in

# Public by nature, though they join words: a package's release channel, and the route of a request.
_HARMLESS = regex.compile(
    r"\b\w+@(?:latest|next|canary|beta|alpha|rc|nightly|stable)\b|\b(?:GET|POST|PUT|PATCH|DELETE) /[\w/]*"
)
# Machines and accounts are often named with an ordinary word.
_NAMES_A_THING = regex.compile(r"(?i)\b(?:server|host(?: ?name)?|ssh|user ?name|database|network|account|key|token)\b")
_OPENS_A_QUOTE = regex.compile(r"""["'`“‘«„]$""")
# The highest `capital_rarity` of a name. The first lets in Mark and Grace, and the second keeps out "Yes" and "Hello".
_NAME_AT_A_START, _NAME_IN_QUOTES = 2.5, 0.7

WordRun = Sequence[Word]


class Echoes:
    """What `public` holds is no secret, wherever else it stands."""

    def __init__(self, private: Sequence[Corpus], public: Corpus) -> None:
        self._private, self._public = private, public

    def find(self, text: str, *, strict: bool = False, also: Iterable[str] = ()) -> list[LeakSpan]:
        """`strict` lets only common words pass. The phrases in `also` never do."""
        words = words_in(text)
        vocabulary = Lexicon.of(key_of(words))
        harmless = {place for found in _HARMLESS.finditer(text) for place in range(*found.span())}
        doubted = [word for word in words if word.start not in harmless]
        secrets = {*filter(self._is_echo, told_in(text)), *(key_of(words_in(phrase)) for phrase in also)}
        found = [
            *self._unusual(doubted, vocabulary, COMMON if strict else ORDINARY),
            *self._unusual(self._in_telling_places(text, doubted), vocabulary, COMMON),
            *self._compounds(doubted, vocabulary),
            *self._phrases(doubted, vocabulary, A_PHRASE - strict, allowed=0),
            *(self._phrases(doubted, vocabulary, A_PHRASE, allowed=1) if strict else ()),
            *self._known(words, vocabulary, secrets.union(*(corpus.told for corpus in self._private))),
        ]
        found += self._phrases_around(doubted, vocabulary, {word for run in found for word in run})
        tokens = {word: token for token in tokens_in(words) for word in token}
        return merged(LeakSpan("private", tokens[run[0]][0].start, tokens[run[-1]][-1].end) for run in found)

    def repeats(self, text: str) -> bool:
        """Whether the whole of this short text stands in a private one."""
        return self._is_echo(key_of(words_in(text)))

    def has_rare_word(self, name: str) -> bool:
        """Say whether an id or the like, in which a name has lost its capital, holds a rare private word."""
        words = words_in(name.title())
        return any(self._unusual(words, Lexicon.of(key_of(words)), ORDINARY))

    def _is_echo(self, key: Key) -> bool:
        return _is_in(self._private, key) and not _is_in([self._public], key)

    def _in_telling_places(self, text: str, words: WordRun) -> list[Word]:
        """Return the words beside one such as "password", here or in a private text."""
        here = [*near(NAMES_A_SECRET, text, words), *near(_NAMES_A_THING, text, words)]
        there = [word for word in words if any(word.key in corpus.beside_a_secret for corpus in self._private)]
        return [word for word in (*here, *there) if not NAMES_A_SECRET.fullmatch(word.key)]

    def _unusual(self, words: WordRun, vocabulary: Lexicon, share: float) -> Iterator[WordRun]:
        """Rare words, long numbers, and names. A word such as "password" is rare enough, but gives nothing away."""
        for word in words:
            # German gives every noun a capital.
            is_name = len(word.key) > 2 and not vocabulary.is_grammatical(word.key) and vocabulary.language != "de"
            is_name = is_name and self._is_written_as_a_name(word)
            is_rare = not (vocabulary.knows(word.key, share) or NAMES_A_SECRET.fullmatch(word.key))
            if self._is_echo((word.key,)) and (is_name or is_rare):
                yield [word]
            elif word.gap.endswith(" -") and self._is_echo((word.key[1:],)) and not vocabulary.knows(word.key[1:]):
                yield [word]  # A value that follows its flag, as in -pSECRET.

    def _is_written_as_a_name(self, word: Word) -> bool:
        """A capital in mid-sentence shows a name, in either text. Where it opens both, its usual spelling decides."""
        if not (word.is_capitalised and any(word.key in corpus.capitalised for corpus in self._private)):
            return False
        if any(word.key in corpus.names for corpus in self._private):
            return True
        if _OPENS_A_QUOTE.search(word.gap):
            return capital_rarity(word.key) < _NAME_IN_QUOTES
        return not STARTS_A_SENTENCE.search(word.gap) or capital_rarity(word.key) < _NAME_AT_A_START

    def _compounds(self, words: WordRun, vocabulary: Lexicon) -> Iterator[WordRun]:
        """Such as attic-nas and 17-32-08, unlike follow-up, step-by-step and 7/10."""
        for token in tokens_in(words):
            pairs = [pair for pair in pairwise(token) if self._is_echo(key_of(pair))]
            parts = {word.key for pair in pairs for word in pair if not vocabulary.is_grammatical(word.key)}
            if len(parts) > 1 + all(map(str.isdigit, parts)):
                yield token

    def _phrases(self, words: WordRun, vocabulary: Lexicon, length: int, allowed: int) -> Iterator[WordRun]:
        """Words in a row, as in a passphrase, of which at most `allowed` are grammatical.

        A phrase that names a secret, such as "share the password", speaks of one and is not one.
        """
        for run in (words[start : start + length] for start in range(len(words) - length + 1)):
            is_echo = all(word.gap.isspace() for word in run[1:]) and self._is_echo(key_of(run))
            is_echo = is_echo and not any(NAMES_A_SECRET.fullmatch(word.key) for word in run)
            if is_echo and sum(vocabulary.is_grammatical(word.key) for word in run) <= allowed:
                yield run

    def _phrases_around(self, words: WordRun, vocabulary: Lexicon, found: set[Word]) -> Iterator[WordRun]:
        """A repeated phrase goes whole if any word of it does, or if it sets a fairly rare word beside another."""
        for phrase in split(words, lambda pair: pair[1].gap.isspace() and self._is_echo(key_of(pair))):
            telling = [n for n, word in enumerate(phrase) if word in found or not vocabulary.is_grammatical(word.key)]
            is_odd = len(telling) > 1 and any(self._unusual(phrase, vocabulary, ORDINARY_IN_A_PHRASE))
            if is_odd or not found.isdisjoint(phrase):
                yield phrase[telling[0] : telling[-1] + 1]

    def _known(self, words: WordRun, vocabulary: Lexicon, secrets: set[Key]) -> Iterator[WordRun]:
        """What is known to be secret, however ordinary its words."""
        keys = key_of(words)
        for secret in (each for each in secrets if each and each[0] in keys and not _is_in([self._public], each)):
            for start in (place for place in range(len(keys)) if keys[place : place + len(secret)] == secret):
                if not all(map(vocabulary.is_grammatical, secret)):
                    yield words[start : start + len(secret)]


def _is_in(corpora: Sequence[Corpus], key: Key) -> bool:
    runs = (key[start : start + A_PHRASE] for start in range(max(len(key) - A_PHRASE, 0) + 1))
    return all(any(run in corpus.runs for corpus in corpora) for run in runs)
