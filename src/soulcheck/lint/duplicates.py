"""Rules that one agent is given twice."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from soulcheck.identity.markdown import blocks
from soulcheck.lint.findings import Finding, silenced_lines
from soulcheck.lint.survey import Instructions
from soulcheck.probing.passages import ends_in_a_colon, passages_of
from soulcheck.report.words import clipped

_DIRECTIVE = re.compile(
    r"\b(?:always|never|must|do not|don't|should)\b"
    r"|^(?:use|run|prefer|avoid|keep|write|ask|follow|make|ensure|add|put|commit|check|read|update|answer|reply)\b"
)
_WORDS_OF_A_DIRECTIVE, _WORDS_OF_A_STATEMENT = 3, 8
"""A shorter passage is a label or a fragment, which may well come twice."""
_MOST_FOR_A_PAIR = 5
"""A file that repeats more of another is a copy of it, which is one fault."""


@dataclass(frozen=True)
class _Said:
    file: Instructions
    line: int
    text: str
    words: str


def duplicates(files: Sequence[Instructions]) -> Iterator[Finding]:
    """Two files that each load for their own paths may never meet, and a skill is meant to stand on its own."""
    first: dict[tuple[str | None, str], _Said] = {}
    repeats: dict[tuple[str, str], list[tuple[_Said, _Said]]] = defaultdict(list)
    for file in sorted(files, key=lambda file: file.when != "start"):
        if file.when == "request":
            continue
        scope = None if file.when == "start" else file.owner
        for said in _rules_of(file):
            earlier = first.get((None, said.words)) or first.setdefault((scope, said.words), said)
            if (earlier.file.real, earlier.line) != (file.real, said.line):
                repeats[earlier.file.real, file.real].append((earlier, said))
    for (other, name), pairs in repeats.items():
        is_copy = len(pairs) > _MOST_FOR_A_PAIR and other != name
        for earlier, said in pairs[:1] if is_copy else pairs:
            more = f", and so are {len(pairs) - 1} more of this file's rules" if is_copy else ""
            message = f'"{clipped(said.text, 80)}" is also at {other}:{earlier.line}{more}; keep one of the two'
            yield Finding(file=name, line=said.line, kind="duplicate", message=message)


def _rules_of(file: Instructions) -> Iterator[_Said]:
    prose = {
        line + 1 for each in blocks(file.arriving) if each.type == "inline" and each.map for line in range(*each.map)
    }
    prose -= silenced_lines(file.source, "duplicate")
    for passage in passages_of(file.arriving):
        words = _words(passage.text)
        fewest = _WORDS_OF_A_DIRECTIVE if _DIRECTIVE.search(words) else _WORDS_OF_A_STATEMENT
        is_sentence = not passage.text.startswith(("|", "#", "@")) and not ends_in_a_colon(passage.text)
        if passage.quote.line in prose and is_sentence and len(words.split()) >= fewest:
            lead_in = " ".join(filter(ends_in_a_colon, passage.lead_ins))
            yield _Said(file, passage.quote.line, passage.text, f"{_words(lead_in)}: {words}")


def _words(text: str) -> str:
    return " ".join(re.sub(r"<!--.*?-->|[*_`]", "", text).lower().split()).rstrip(".!")
