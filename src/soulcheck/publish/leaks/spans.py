"""Where an identifier lies in a text, and of what kind it is."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, get_args

LeakKind = Literal["credential", "path", "email", "ipv4", "ipv6", "host", "machine", "term", "private"]
MARKER = rf"\[(?:redacted (?:{'|'.join(get_args(LeakKind))})|quote cut)\]"
"""A pattern for what stands in place of a span."""


@dataclass(frozen=True, slots=True)
class LeakSpan:
    kind: LeakKind
    start: int
    end: int


def merged(spans: Iterable[LeakSpan]) -> list[LeakSpan]:
    """Overlapping spans become one, of the kind of the first and longest, so no part of either is left over."""
    joined: list[LeakSpan] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if joined and span.start < joined[-1].end:
            joined[-1] = replace(joined[-1], end=max(span.end, joined[-1].end))
        else:
            joined.append(span)
    return joined


def marked(text: str, spans: Iterable[LeakSpan]) -> str:
    """Return the text with a marker in place of each span. The spans must be in order."""
    parts: list[str] = []
    done = 0
    for span in spans:
        parts += text[done : span.start], f"[redacted {span.kind}]"
        done = span.end
    return "".join(parts) + text[done:]
