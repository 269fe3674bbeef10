"""Given names as whole words, in any case, normal form or accenting."""

import re
import unicodedata
from collections.abc import Collection, Iterator

from soulcheck.publish.leaks.readings import Unescaped
from soulcheck.publish.leaks.spans import LeakKind, LeakSpan

_FOREIGN = re.compile(r"[^\x00-\x7f]")
# Scripts that put spaces around words. In the others a particle or the next word follows at once.
_LETTER = "[a-z0-9\u00df-\u052f]"
_FINAL_CONSONANT = "[\u11a8-\u11ff]"


class Names:
    def __init__(self, kind: LeakKind, names: Collection[str]) -> None:
        self._kind = kind
        folded = sorted({_fold(name).strip() for name in names} - {""}, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_whole_word, folded))) if folded else None

    def find(self, text: str) -> Iterator[LeakSpan]:
        if self._pattern and self._pattern.search(_fold(text)):
            reading = Unescaped.of(text).rewritten(_FOREIGN, _fold)
            for match in self._pattern.finditer(reading.text.lower()):
                span = reading.as_written(LeakSpan(self._kind, *match.span()))
                end = span.end
                while end < len(text) and unicodedata.combining(text[end]):
                    end += 1
                yield LeakSpan(self._kind, span.start, end)


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFKD", text).casefold()
    return re.sub("[\u0300-\u036f]", "", folded).replace("’", "'")


def _whole_word(name: str) -> str:
    before = f"(?<!{_LETTER})" if re.match(_LETTER, name[0]) else ""
    after = _LETTER if re.match(_LETTER, name[-1]) else _FINAL_CONSONANT
    return before + r"[\s_-]*+".join(map(re.escape, re.split(r"(?<=\w)[\s_-]+(?=[^\W_])", name))) + f"(?!{after})"
