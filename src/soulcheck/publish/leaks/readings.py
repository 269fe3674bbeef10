"""A text as it reads once its escapes are undone, with the way back to the characters as written."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from soulcheck.limits import NESTING
from soulcheck.publish.leaks.spans import LeakSpan

INLINE_TAGS = (
    "a|abbr|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|q|s|samp|small|span|strike|strong|sub|sup"
    "|time|tspan|tt|u|var|wbr"
)

_BACKSLASHED = r"""
    (?:\\u[0-9a-fA-F]{4})+ | \\u\{[0-9a-fA-F]{1,5}\} | (?:\\x[0-9a-fA-F]{2})+ | \\[\\/"'nrt]
"""
_JS_ESCAPE = re.compile(rf"{_BACKSLASHED} | \\[bf\n]", re.VERBOSE)
_ESCAPE = re.compile(
    rf"""{_BACKSLASHED} | \\[._@-]
    | &(?:\#[0-9]{{1,10}};?|\#[xX][0-9a-fA-F]{{1,8}};?|[A-Za-z][A-Za-z0-9]{{1,31}};)
    | %[0-7][0-9a-fA-F] | %[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){{1,3}}
    | [\u00a0\u00ad\u200b-\u200f\u2010\u2011\u202a-\u202e\u2060-\u2069\ufeff\uff01-\uff5e]""",
    re.VERBOSE,
)
_MARKUP = re.compile(rf"</?(?:{INLINE_TAGS})(?:\s[^<>]*+)?/?>|<!--[^<>]*+>|\*\*|\x1b\[[0-9;]*+m", re.IGNORECASE)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "\n": ""}


@dataclass(frozen=True, slots=True)
class Unescaped:
    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    """Where each character starts and ends in the text as written."""

    @classmethod
    def of(cls, text: str) -> "Unescaped":
        return cls(text, range(len(text)), range(1, len(text) + 1))

    def as_written(self, span: LeakSpan) -> LeakSpan:
        return LeakSpan(span.kind, self.starts[span.start], self.ends[span.end - 1])

    def rewritten(self, pattern: re.Pattern[str], meaning: Callable[[str], str]) -> "Unescaped":
        """This very reading, if nothing changes."""
        parts: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for match in pattern.finditer(self.text):
            if (new := meaning(match[0])) != match[0]:
                parts += self.text[done : match.start()], new
                starts += [*self.starts[done : match.start()], *[self.starts[match.start()]] * len(new)]
                ends += [*self.ends[done : match.start()], *[self.ends[match.end() - 1]] * len(new)]
                done = match.end()
        if not parts:
            return self
        return Unescaped("".join(parts) + self.text[done:], [*starts, *self.starts[done:]], [*ends, *self.ends[done:]])


def readings(text: str) -> Iterator[Unescaped]:
    """The text as written, then with each layer of escapes undone, each also without its inline markup."""
    reading = Unescaped.of(text)
    for _ in range(NESTING):
        yield reading
        if (bare := reading.rewritten(_MARKUP, lambda _: "")) is not reading:
            yield bare
        if (inner := reading.rewritten(_ESCAPE, _meaning)) is reading:
            return
        reading = inner


def js_string(source: str) -> str:
    """The value of what stands between the quotes of a JSON or JavaScript string."""
    return _JS_ESCAPE.sub(lambda match: _meaning(match[0]), source)


def _meaning(escape: str) -> str:
    if escape[0] == "&":
        return html.unescape(escape)
    if escape[0] == "%":
        return unquote(escape)
    if escape[0] != "\\":
        return "" if unicodedata.category(escape) == "Cf" else unicodedata.normalize("NFKC", escape).replace("‐", "-")
    if escape.startswith("\\u{"):
        return chr(int(escape[3:-1], 16))
    if escape[1] == "u":
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "replace")
    if escape[1] == "x":
        data = bytes.fromhex(escape.replace("\\x", ""))
        # Python prints UTF-8 bytes this way, and JavaScript Latin-1 characters.
        return data.decode("latin-1") if "\ufffd" in (text := data.decode("utf-8", "replace")) else text
    return _CONTROLS.get(escape[1], escape[1])
