"""The one reader of whole stored runs, for the terminal, the report, the receipts and baselines."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from soulcheck.records import CheckResult, Item, Judgement, Response, Run
from soulcheck.registry import installed_kinds, kind_named
from soulcheck.store.decoding import decode
from soulcheck.store.evidence import Evidence
from soulcheck.store.history import History, lost_rows

# A query opens every file of its table, so one for each run is too slow; one for all would hold every reply in memory.
_RUNS_AT_ONCE = 100
_TABLES = ("runs", "scorings", "items")
_EVIDENCE_TABLES = ("responses", "checks", "judgements", "decisions", "charges")

Rows = Mapping[str, list[dict[str, Any]]]


@dataclass(frozen=True, kw_only=True)
class StoredScoring:
    number: int
    note: str | None
    spec_json: str
    state: Run
    """The run as this scoring left it."""
    results: Sequence[Any]
    """The scoring's results, which are empty if it reached none."""
    items: Mapping[str, Item]
    evidence: Evidence

    @cached_property
    def spec(self) -> Mapping[str, Any]:
        return dict(json.loads(self.spec_json))


@dataclass(frozen=True, kw_only=True)
class StoredRun:
    run: Run
    """The run's latest state."""
    scorings: Sequence[StoredScoring]
    """The oldest first."""
    said: Sequence[str]
    """Every reply, reasoning trace, action and diff, those that a resume replaced included."""
    lacks_rows: bool = False
    """What the function `lacks_rows` says of the run. It is known only if the evidence was read."""

    @property
    def standing(self) -> StoredScoring:
        """The scoring that pages, history and baselines use. A rescore that went badly leaves the one before it."""
        return next((each for each in self.scorings if each.number == self.run.standing), self.scorings[-1])


def read_runs(
    history: History, run_ids: Sequence[str] | None = None, *, evidence: bool = True, checks: bool = False
) -> Iterator[StoredRun]:
    """Yield the given runs, or else all, the oldest first. Without `evidence`, at most the `checks` are read."""
    wanted = (*_TABLES, *(_EVIDENCE_TABLES if evidence else ("checks",) if checks else ()))
    if run_ids is None:
        run_ids = [row["run_id"] for row in history.query("select run_id from standing order by started_at, run_id")]
    for start in range(0, len(run_ids), _RUNS_AT_ONCE):
        batch = list(run_ids[start : start + _RUNS_AT_ONCE])
        tables = {table: _rows(history, table, batch) for table in wanted}
        kinds = {rows[0]["kind"] for rows in tables["runs"].values()} & installed_kinds().keys()
        tables |= {table: _rows(history, table, batch) for table in {installed_kinds()[kind].table for kind in kinds}}
        for run_id in batch:
            rows = defaultdict(list, {table: by_run.pop(run_id, []) for table, by_run in tables.items()})
            if rows["runs"] and rows["scorings"]:
                yield replace(_stored_run(rows), lacks_rows=evidence and _has_gaps(rows, rows["runs"][0]["kind"]))


def read_run(history: History, run_id: str, *, evidence: bool = True) -> StoredRun:
    if (stored := next(read_runs(history, [run_id], evidence=evidence), None)) is None:
        raise lost_rows(history.layout, run_id)
    return stored


def _rows(history: History, table: str, run_ids: list[str]) -> dict[str, list[dict[str, Any]]]:
    among = ", ".join("?" * len(run_ids))
    sql = f"select * exclude (recorded_at) from stored.{table} where run_id in ({among}) order by attempt, seq"
    by_run = defaultdict(list)
    for row in history.query(sql, run_ids):
        by_run[row["run_id"]].append(row)
    return by_run


def _stored_run(rows: Rows) -> StoredRun:
    # Whoever settles a dead run numbers its rows afresh, so an ended state outranks the running one.
    states = sorted((decode(Run, row) for row in rows["runs"]), key=lambda run: (run.attempt, run.status != "running"))
    kind = installed_kinds().get(states[-1].kind)
    results = [(row, decode(kind.result, row)) for row in rows[kind.table]] if kind else []
    responses = [(row["attempt"], decode(Response, row)) for row in rows["responses"]]
    scorings = []
    for number, scoring in {row["scoring"]: row for row in rows["scorings"]}.items():
        own_states = [state for state in states if state.scoring == number] or states
        # An interrupted resume leaves rows that no result rests on, and with them the figures would not add up.
        concluded = [row["attempt"] for row, _ in results if row["scoring"] == number]
        attempt = max(concluded, default=own_states[-1].attempt)
        evidence = Evidence(response for written, response in responses if written <= attempt)
        evidence.add(decode(CheckResult, row) for row in _of_scoring(rows["checks"], number, attempt))
        evidence.add(decode(Judgement, row) for row in _of_scoring(rows["judgements"], number, attempt))
        scorings.append(
            StoredScoring(
                number=number,
                note=scoring["note"],
                spec_json=scoring["spec"],
                state=[state for state in states if state.attempt <= attempt][-1],
                results=[result for row, result in results if row["attempt"] == attempt],
                items={row["item"]: decode(Item, row) for row in rows["items"] if row["scoring"] == number},
                evidence=evidence,
            )
        )
    said = [text for _, response in responses for text in _texts_of(response) if text]
    return StoredRun(run=states[-1], scorings=scorings, said=said)


def lacks_rows(history: History, run_id: str, kind: str) -> bool:
    """Say whether a file with some of a run's rows has been taken out of the store."""
    tables, rows = [*_TABLES, *_EVIDENCE_TABLES, kind_named(kind).table], defaultdict(list)
    each = "select '{0}' as source, attempt, segment, seq from stored.{0} where run_id = $1"
    for row in history.query(" union all ".join(map(each.format, tables)), [run_id]):
        rows[row["source"]].append(row)
    return _has_gaps(rows, kind)


def _has_gaps(rows: Rows, kind: str) -> bool:
    """A journal numbers an attempt's rows from 1, through all tables and segments, and ends with a state."""
    if kind not in installed_kinds():
        return False
    numbers: dict[str | int, set[int]] = defaultdict(set)
    for row in (row for table in rows.values() for row in table):
        numbers[row["segment"]].add(row["seq"])
        numbers[row["attempt"]] |= {0, row["seq"]}
    unended = {row["segment"] for row in rows[kind_named(kind).table]} - {row["segment"] for row in rows["runs"]}
    return bool(unended) or any(len(own) <= max(own) - min(own) for own in numbers.values())


def _of_scoring(rows: list[dict[str, Any]], number: int, last_attempt: int) -> Iterator[dict[str, Any]]:
    return (row for row in rows if row["scoring"] == number and row["attempt"] <= last_attempt)


def _texts_of(response: Response) -> Iterator[str | None]:
    yield from (response.text, response.reasoning, response.changes.diff if response.changes else None)
    for action in response.actions or ():
        yield from (action.arguments, action.outcome, action.said)
