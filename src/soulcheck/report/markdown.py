"""A run's scorecard as Markdown, for Prefect's UI and for CI. It holds no reply."""

import re
from collections.abc import Iterable, Iterator

from soulcheck.report import words
from soulcheck.report.blocks import Heading, Paragraph, Table, flattened, plain_text
from soulcheck.report.cells import Cell, with_commands
from soulcheck.report.presentation import explanation, result_blocks, status_in_words, without_replies
from soulcheck.results import Summary

# Punctuation that could start markup, HTML, a mention or an automatic link.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#!@$]|:(?=//)|(?<=www)\.")


def scorecard_markdown(summary: Summary, deployed: words.Deployed | None = None) -> str:
    summary = without_replies(summary)
    parts = [
        f"## {_text(summary.spec)}: {status_in_words(summary)}",
        f"Run `{summary.run_id}`, started {words.moment(summary.started_at)}.",
        "\n".join(f"- {_with_commands(line)}" for line in explanation(summary, deployed)),
        *(f"**Warning:** {_text(warning)}" for warning in summary.warnings),
        *(part for block in flattened(result_blocks(summary.kind, summary.results)) for part in _parts(block)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def notice_markdown(spec: str, status: str, said: str) -> str:
    """Return the notice that stands in for a scorecard when there was no run."""
    return f"## {_text(spec)}: {status}\n\n{_text(said)}\n"


def _parts(block: Heading | Paragraph | Table) -> Iterator[str]:
    if isinstance(block, Paragraph) and block.style == "diff":
        yield _fenced(plain_text(block.content))
        return
    if not isinstance(block, Table):
        yield f"### {_text(block.content)}" if isinstance(block, Heading) else _text(block.content)
        return
    if block.title:
        yield f"### {_text(block.title)}"
    yield "\n".join([_row(block.headers), "|" + "---|" * len(block.headers), *map(_row, block.rows)])


def _with_commands(line: str) -> str:
    return "".join(
        f"`{words.visible(each.text)}`" if each.style else _escaped(each.text) for each in with_commands(line)
    )


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}diff\n{words.visible(text)}\n{fence}"


def _row(cells: Iterable[Cell]) -> str:
    return "| " + " | ".join(map(_text, cells)) + " |"


def _text(cell: Cell) -> str:
    return _escaped(plain_text(cell).strip())


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"[^\S\n]*\n\s*", "; ", "\n".join(words.visible(text).splitlines())))
