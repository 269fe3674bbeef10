"""Blocks as HTML, for the private report and the public receipts. Every text is escaped."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from html import escape

from markupsafe import Markup

from soulcheck.report.blocks import (
    Block,
    Columns,
    Fold,
    Heading,
    IntervalChart,
    MarkedText,
    Paragraph,
    Table,
    TrendChart,
    parts_of,
    plain_text,
)
from soulcheck.report.cells import Cell, Span, diff_lines

# Colour never stands alone.
_SIGNS = {"good": "✓ ", "bad": "✗ ", "warn": "! "}
_TAGS = {"small": "small", "strong": "b", "code": "code", "mark": "mark"}
_CLASSES = {"badge": "badge", "tag": "badge", "big": "big"}
_LONG_CELL = 40


@dataclass(frozen=True)
class Html:
    draw: Callable[[IntervalChart | TrendChart], str] | None = None
    """Gives a chart's SVG. Without it, charts are left out."""
    page: str = ""
    """The page that links to anchors lead to, if not this one."""
    cases: Container[str] = ()
    """The links to conversations that the page holds."""

    def __call__(self, blocks: Iterable[Block]) -> Markup:
        return Markup("\n".join(map(self._block, blocks)))

    def cell(self, cell: Cell) -> Markup:
        parts = (self._span(part) if isinstance(part, Span) else self._block(part) for part in parts_of(cell))
        return Markup(" ".join(parts))

    def _span(self, span: Span) -> str:
        text = escape(_SIGNS.get(span.tone, "") + span.text if span.style == "badge" else span.text)
        if span.tone or span.style:
            tag = _TAGS.get(span.style, "span")
            text = f'<{tag} class="{_CLASSES.get(span.style, "")} {span.tone}">{text}</{tag}>'
        if not span.link or (span.link.startswith("#case-") and span.link not in self.cases):
            return text
        return f'<a href="{escape(self.page + span.link if span.link.startswith("#") else span.link)}">{text}</a>'

    def _block(self, block: Block) -> str:
        match block:
            case Heading(content, anchor, level):
                return f"<h{level}{self._id(anchor)}>{self.cell(content)}</h{level}>"
            case Paragraph(content, "diff"):
                return '<pre class="diff">' + "\n".join(map(self._span, diff_lines(plain_text(content)))) + "</pre>"
            case Paragraph(content, style):
                return f'<p class="text {style}">{self.cell(content)}</p>'
            case Columns(columns):
                return _div("columns", (_div("", [str(self(column))]) for column in columns))
            case Fold(summary, blocks, anchor, is_open):
                attributes = self._id(anchor) + (" open" if is_open else "")
                return f"<details{attributes}><summary>{self.cell(summary)}</summary>{self(blocks)}</details>"
            case MarkedText():
                return f'<pre class="document">{"".join(self._marked(block))}</pre>'
            case Table():
                heading = self._block(Heading(block.title)) if block.title else ""
                body = self._cards(block) if block.as_cards else self._table(block)
                return f"<section{self._id(block.anchor)}>{heading}{body}</section>"
        if self.draw is None:
            return ""
        title = self._block(Heading(block.title, level=4)) if isinstance(block, TrendChart) else ""
        return f"<figure>{title}{self.draw(block)}<figcaption>{self.cell(block.caption)}</figcaption></figure>"

    def _marked(self, block: MarkedText) -> Iterator[str]:
        """Where marks overlap, the earlier has the shared words."""
        done = 0
        for mark in sorted(block.marks, key=lambda mark: (mark.start, mark.end)):
            start, end = max(mark.start, done), max(mark.end, done)
            yield escape(block.text[done:start])
            yield self._span(Span(block.text[start:end], mark.tone, "mark", mark.link)) + f" {self.cell(mark.label)}"
            done = end
        yield escape(block.text[done:])

    def _table(self, table: Table) -> str:
        def data(cell: Cell) -> str:
            return ('<td class="prose">' if len(plain_text(cell)) > _LONG_CELL else "<td>") + f"{self.cell(cell)}</td>"

        head = "".join(f'<th scope="col">{self.cell(header)}</th>' for header in table.headers)
        rows = (f'<tr><th scope="row">{self.cell(row[0])}</th>{"".join(map(data, row[1:]))}</tr>' for row in table.rows)
        opening = f'<table class="tight"><thead><tr>{head}</tr></thead><tbody>'
        return _div("scroll", [opening, *rows, "</tbody></table>"])

    def _cards(self, table: Table) -> str:
        def card(column: int) -> str:
            filled = [row for row in table.rows if row[column]]
            facts = (f"<dt>{self.cell(row[0])}</dt><dd>{self.cell(row[column])}</dd>" for row in filled)
            return _div("card", [f"<h3>{self.cell(table.headers[column])}</h3><dl>", *facts, "</dl>"])

        return _div("columns", map(card, range(1, len(table.headers))))

    def _id(self, anchor: str | None) -> str:
        return f' id="{escape(anchor.removeprefix("#"))}"' if anchor and not self.page else ""


def _div(css_class: str, parts: Iterable[str]) -> str:
    return f'<div class="{css_class}">{"".join(parts)}</div>'
