"""The promotion gate: it reads the built files themselves, and trusts nothing about how they were made."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from soulcheck.errors import InputError
from soulcheck.files.text import decoded
from soulcheck.publish.leaks.credentials import find_keys
from soulcheck.publish.leaks.detect import Detector
from soulcheck.publish.leaks.paths import ROOTED
from soulcheck.publish.leaks.pieces import Piece, pieces
from soulcheck.publish.leaks.scrub import Scrubber
from soulcheck.publish.leaks.spans import LeakSpan

_IMAGE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|\0\0\x01\0|....ftypavif", re.DOTALL)
_IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".avif"}
_FONT = re.compile(rb"wOF[F2]|OTTO|\0\x01\0\0")
_FONT_SUFFIXES = {".woff", ".woff2", ".otf", ".ttf"}
# Long enough that compressed pixels do not spell one by chance.
_METADATA = re.compile(rb"[ -~]{16,}")
_BINARY = re.compile(r"[\0-\x06\x0e-\x1a]|\A%PDF-")


@dataclass(frozen=True, slots=True)
class Finding:
    file: str
    """Relative to the folder, with any identifier in it redacted."""
    kind: str
    """A kind of identifier, `symlink` or `unreadable`."""
    line: int | None
    """The line, or None when the finding concerns the file's name, or the file as a whole."""


def scan(folder: Path, detector: Detector) -> list[Finding]:
    """Everything under `folder` that stops it from being published."""
    if not folder.is_dir():
        raise InputError("is not a folder; name the folder to scan", file=folder)
    return list(dict.fromkeys(_folder(folder, "", detector)))


def _folder(folder: Path, shown: str, detector: Detector) -> Iterator[Finding]:
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield Finding(shown or ".", "unreadable", None)
        return
    for path in entries:
        name = path.name.encode("utf-8", "replace").decode()
        # An ending hides a host name, as in nas.local.html.
        stem = name.rpartition(".")[0]
        spans = detector.find(name) + detector.find(stem)
        scrub = Scrubber(detector).text
        file = shown + scrub(name if detector.find(name) else scrub(stem) + name[len(stem) :])
        yield from (Finding(file, span.kind, None) for span in spans)
        try:
            if path.is_symlink():
                yield Finding(file, "symlink", None)
            elif path.is_dir():
                yield from _folder(path, f"{file}/", detector)
            elif path.is_file():
                yield from _file(path, file, detector)
            else:
                yield Finding(file, "unreadable", None)
        except OSError:
            yield Finding(file, "unreadable", None)


def _file(path: Path, file: str, detector: Detector) -> Iterator[Finding]:
    data, suffix = path.read_bytes(), path.suffix.lower()
    if suffix in _FONT_SUFFIXES and _FONT.match(data):
        return
    if suffix in _IMAGE_SUFFIXES and _IMAGE.match(data):
        metadata = b"\n".join(_METADATA.findall(data)).decode()
        yield from (Finding(file, span.kind, None) for span in detector.find(metadata))
        return
    source = _unicode_text(data)
    if source is None:
        yield Finding(file, "unreadable", None)
        return
    breaks = _line_breaks(source)
    for piece in pieces(source, suffix):
        if spans := detector.find(piece.text):
            first = bisect_left(breaks, piece.offset) + 1
            inner = _line_breaks(piece.text) if piece.keeps_lines else []
            for span in spans:
                if not _is_syntax(piece, span):
                    yield Finding(file, span.kind, first + bisect_left(inner, span.start))


def _line_breaks(text: str) -> list[int]:
    return [match.start() for match in re.finditer("\n", text)]


def _unicode_text(data: bytes) -> str | None:
    """Return the text only if it is Unicode: a wrong guess at a code page would hide a name from the detector."""
    source = decoded(data)
    return source.text if source and source.is_unicode and not _BINARY.search(source.text) else None


def _is_syntax(piece: Piece, span: LeakSpan) -> bool:
    """Outside its strings and comments, a script has `/a/g`, `e.local` and `token=next`."""
    if not piece.is_code:
        return False
    text = piece.text[span.start : span.end]
    if span.kind == "path":
        return text.startswith("/") and not ROOTED.match(text)
    if span.kind == "credential":
        return not any(find_keys(text))
    return span.kind == "host" and text[1:2] == "."
