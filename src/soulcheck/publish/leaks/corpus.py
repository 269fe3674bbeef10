"""What some texts hold: their words and short phrases, their names, and what they call secret."""

from collections.abc import Iterable, Iterator, Sequence

import regex

from soulcheck.publish.leaks.words import Key, Word, key_of, words_in

A_PHRASE = 3
STARTS_A_SENTENCE = regex.compile(r"[.!?:\n|]|^$")
NAMES_A_SECRET = regex.compile(
    r"(?i)\b(?:pass ?(?:word|phrase|code|wort)|(?:safe|code|secret|magic) ?(?:word|name|phrase)|pin|secret|login"
    r"|kennwort|contraseña|clave|mot de passe|senha)s?\b|비밀번호|암호|パスワード|合言葉|密码"
)
_TOLD = regex.compile(r"""(?:\b(?:is|was|ist|lautet|es|est)\s|[:=]|[는은は是])\s*["'`“‘«*]*([^.,;!?\n"`”»]{2,60})""")
_QUOTED = regex.compile(r"""(?<!\w)["'`“‘«„「]([^\n"`”»“」]{2,60}?)["'`”’»“」]""")
_DENIALS = {"not", "never", "no", "none", "something", "nicht", "pas"}
_NEAR = 4


class Corpus:
    def __init__(self, texts: Iterable[str]) -> None:
        self.runs: set[Key] = set()
        """Every one, two and three words in a row."""
        self.names: set[str] = set()
        self.capitalised: set[str] = set()
        """The corpus's names, and the words that open a sentence, a bullet or a field, which may be names too."""
        self.told: set[Key] = set()
        self.beside_a_secret: set[str] = set()
        for text in set(texts):
            keys = key_of(words := words_in(text))
            self.runs.update(keys[start : start + n + 1] for start in range(len(keys)) for n in range(A_PHRASE))
            self.names.update(w.key for w in words if w.is_capitalised and not STARTS_A_SENTENCE.search(w.gap))
            self.capitalised.update(word.key for word in words if text[word.start].isupper())
            self.told.update(told_in(text))
            self.beside_a_secret.update(word.key for word in near(NAMES_A_SECRET, text, words))


def told_in(text: str) -> Iterator[Key]:
    """Yield what is quoted on a line that speaks of a password or the like, and whatever that is said to be."""
    for line in filter(NAMES_A_SECRET.search, text.splitlines()):
        yield from (key_of(words_in(found[1])) for found in _QUOTED.finditer(line))
        for naming in NAMES_A_SECRET.finditer(line):
            told = _TOLD.search(line, naming.end(), naming.end() + 120)
            if told and (keys := key_of(words_in(told[1]))) and keys[0] not in _DENIALS:
                yield from (keys[:length] for length in range(1, len(keys) + 1))


def near(pattern: regex.Pattern[str], text: str, words: Sequence[Word]) -> Iterator[Word]:
    """The few words on either side of each match."""
    for found in pattern.finditer(text):
        yield from [word for word in words if word.end <= found.start()][-_NEAR:]
        yield from [word for word in words if word.start >= found.end()][:_NEAR]
