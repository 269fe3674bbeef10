"""Runs made in memory and put in a real store, so that a test of publishing needs no flow or server."""

from dataclasses import replace
from uuid import uuid4

from soulcheck.records import Scoring
from soulcheck.registry import kind_named
from soulcheck.store.journal import Journal
from soulcheck.store.layout import Layout


def store(project, path, ran, note=None, rows=None):
    """Store what `tests.in_memory.run` gave for the spec at `path`, with `rows` in place of its evidence."""
    scoring = ran.scoring
    state = replace(scoring.state, run_id=f"r{uuid4().hex[:11]}", spec_path=str(path), machine="attic")
    journal = Journal(Layout(project.data), state.run_id, 1, 1, kind_named(state.kind).table)
    opening = [replace(state, status="running"), Scoring(number=1, spec=scoring.spec_json, note=note)]
    journal.add([*opening, *scoring.items.values(), *(rows or ran.evidence.own_rows()), *ran.results, state])
    journal.seal()
    return state.run_id


def published(project, *options):
    """Publish, and return what the command printed with the name and text of every file."""
    ended = project.cli("publish", "--out", "public", "--json", *options)
    assert ended.code == 0, ended
    files = [path for path in (project.folder / "public").rglob("*") if path.is_file()]
    return ended.json, "\n".join(f"{path.name}\n{path.read_text()}" for path in files)
