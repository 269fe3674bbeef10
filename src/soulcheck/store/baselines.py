"""Pinning the run that later runs are held against."""

from datetime import datetime

from soulcheck.errors import InputError
from soulcheck.records import Pin, Run
from soulcheck.registry import kind_named
from soulcheck.store.history import History
from soulcheck.store.journal import Journal
from soulcheck.store.layout import StoreError
from soulcheck.store.locks import Busy, holding
from soulcheck.store.runs import StoredScoring, lacks_rows, read_run, read_runs

_LATEST_RUNS = 100


def pin(history: History, run: Run, note: str | None = None) -> None:
    """Pin a run as its spec's baseline. Pins are only ever added, so they keep their history."""
    if (is_fit := kind_named(run.kind).fit_for_baseline) is None:
        raise InputError(f"run {run.run_id} is of kind {run.kind}, which is not held against a baseline")
    if run.partial:
        raise InputError(f"run {run.run_id} is partial; pin a run of the whole spec, without --probe or --against")
    if not any(map(is_fit, read_run(history, run.run_id, evidence=False).standing.results)):
        raise InputError(f"run {run.run_id} has no finished subject; `soulcheck resume {run.run_id}` first")
    try:
        with holding(history.layout, run.run_id, wait_s=5):
            journal = Journal(history.layout, run.run_id, run.attempt, run.scoring)
            journal.add([Pin(spec=run.spec, kind=run.kind, note=note)])
            journal.seal()
            history.settle(run.run_id)
    except Busy:
        raise InputError(f"another process is working on run {run.run_id}; wait for it to end") from None


def baseline_for(
    history: History, spec: str, kind: str, started_at: datetime | None = None, *, evidence: bool = False
) -> StoredScoring | None:
    """The standing scoring of the latest pinned run that began before `started_at`."""
    sql = """
        select run_id from stored.pins left join (select distinct run_id, started_at from stored.runs) using (run_id)
        where spec = ? and kind = ? and coalesce(started_at < ?::timestamptz, true)
        order by recorded_at desc limit 1
    """
    pins = history.query(sql, [spec, kind, started_at])
    for run_id in (row["run_id"] for row in pins if lacks_rows(history, row["run_id"], kind)):
        problem = f"a file with rows of the baseline, run {run_id}, is gone; restore it, or pin another run"
        raise StoreError(problem, file=history.layout.root)
    pinned = next(read_runs(history, [row["run_id"] for row in pins], evidence=evidence, checks=True), None)
    return pinned.standing if pinned and pinned.standing.results else None


def runs_between(history: History, first: Run, last: Run) -> list[StoredScoring]:
    """The latest 100 full runs of a spec that began between two others, the oldest first, with their checks."""
    sql = """
        select run_id from standing where spec = ? and kind = ? and started_at > ? and started_at < ? and not partial
        order by started_at desc limit ?
    """
    rows = history.query(sql, [last.spec, last.kind, first.started_at, last.started_at, _LATEST_RUNS])
    run_ids = [row["run_id"] for row in reversed(rows)]
    return [stored.standing for stored in read_runs(history, run_ids, evidence=False, checks=True)]
