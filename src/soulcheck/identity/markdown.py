"""The block structure of a Markdown document, by CommonMark's rules."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

_BLOCKS = MarkdownIt("commonmark").disable("inline")
_INLINE = MarkdownIt("commonmark")
_NEWLINE = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(
    r"\A\n*---[ \t]*\n(?=(?>(?:#.*\n|\n)*)[\w\"'-][^\n:]*:|---)(?:.*\n)*?(?:---|\.\.\.)[ \t]*$"
    r"|\A\+\+\+\n(?:.*\n)*?\+\+\+$"
    # That of a joined or imported file, which would otherwise pass for an underlined heading.
    r"|(?<=\n\n)---\n[a-z_][\w-]*:.*\n(?>(?:(?:[\w-]+:|[ #]|- ).*\n)*)---$",
    re.MULTILINE,
)


def blocks(text: str) -> list[Token]:
    """Block tokens, whose `map` counts the lines of `text`. Front matter gives none."""
    text = _NEWLINE.sub("\n", text.removeprefix("\ufeff"))
    return _BLOCKS.parse(_FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text))


def line_starts(text: str) -> list[int]:
    """The offset of each line, and then that of the end. A byte order mark belongs to no line."""
    return [int(text.startswith("\ufeff")), *(found.end() for found in _NEWLINE.finditer(text)), len(text)]


def heading_text(inline: str) -> str:
    """A heading as it reads, without emphasis, links or HTML."""
    parts = _INLINE.parseInline(inline)[0].children or []
    words = (" " if part.type.endswith("break") else part.content for part in parts if part.type != "html_inline")
    return " ".join("".join(words).split())


def unclosed_fences(tokens: list[Token]) -> list[int]:
    """The line of each code fence that only the end of its container closes."""
    fences = [(token.map, token.content) for token in tokens if token.type == "fence" and token.map]
    return [first + 1 for (first, end), code in fences if end - first < _line_count(code) + 2]


def _line_count(text: str) -> int:
    return text.removesuffix("\n").count("\n") + 1 if text else 0


def comment_lines(text: str) -> list[int]:
    """The line of each HTML comment that stands as a block."""
    found = (
        token for token in blocks(text) if token.type == "html_block" and token.content.lstrip().startswith("<!--")
    )
    return [token.map[0] + 1 for token in found if token.map] if "<!--" in text else []
