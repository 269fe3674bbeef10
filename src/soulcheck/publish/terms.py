"""The user's private words. A store keeps every one that it has been given, so no later publication forgets one."""

from collections.abc import Sequence
from pathlib import Path

from soulcheck.files import read_text
from soulcheck.store.history import History
from soulcheck.store.layout import writing

_FILE = "terms.txt"


def read_terms(file: Path) -> list[str]:
    """A file holds one term a line. Blank lines and lines that start with "# " are skipped."""
    lines = (line.strip() for line in read_text(file).splitlines())
    return [line for line in lines if line and not line.startswith("# ")]


def stored_terms(history: History) -> list[str]:
    """Return those of every stored spec and of every earlier publication."""
    sql = "select distinct unnest(json_extract_string(spec, '$.publish.terms[*]')) as term from stored.scorings"
    file = history.layout.root / _FILE
    return [*sorted(row["term"] for row in history.query(sql)), *(read_terms(file) if file.exists() else ())]


def remember_terms(history: History, terms: Sequence[str]) -> None:
    if new := sorted({" ".join(term.split()) for term in terms}.difference(stored_terms(history))):
        with writing(history.layout), (history.layout.root / _FILE).open("a", encoding="utf-8") as file:
            file.write("\n".join(["", *new, ""]))
