"""soulcheck from Python. `import soulcheck` offers these names."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import duckdb

from soulcheck.engine.attempts import overrule_rating
from soulcheck.engine.overruling import Ruling
from soulcheck.engine.preflight import require_setup
from soulcheck.engine.request import read_request
from soulcheck.engine.rescore_runs import runs_to_rescore
from soulcheck.results import Summary
from soulcheck.server.launch import launch
from soulcheck.store import catalog
from soulcheck.store.history import open_history
from soulcheck.store.layout import Layout
from soulcheck.targets.model_process import start_model_process


def run(
    spec: str | Path,
    *,
    subjects: Sequence[str] = (),
    probes: Sequence[str] = (),
    repeats: int | None = None,
    data: str | Path | None = None,
    against: str | None = None,
) -> Summary:
    """Run a spec to its end. A failed or cut-off run is a result; only bad input raises InputError.

    That includes an identity that is the same at the revision `against`, for which it is the subclass Unchanged.
    """
    subjects, probes = ([names] if isinstance(names, str) else list(names) for names in (subjects, probes))
    request = read_request(Path(spec), subjects, probes, repeats, against=against)
    require_setup(request)
    options = {"subjects": subjects, "probes": probes, "repeats": repeats, "against": against}
    return _launch("run", data, spec=str(request.path), **options)


def bisect(
    spec: str | Path,
    *,
    good: str,
    bad: str | None = None,
    subject: str | None = None,
    probes: Sequence[str] = (),
    data: str | Path | None = None,
) -> Summary:
    """Find the edit since the revision `good` that made a suite's probes fall."""
    options = {"good": good, "bad": bad, "subject": subject, "probes": [probes] if isinstance(probes, str) else probes}
    return _launch("bisect", data, spec=str(Path(spec).absolute()), **options)


def resume(run_id: str = "latest", *, data: str | Path | None = None) -> Summary:
    """Make the calls that a run still lacks."""
    return _launch("resume", data, run_id=summary(run_id, data=data).run_id)


def rescore(
    run_id: str = "latest", *, spec: str | Path | None = None, note: str | None = None, data: str | Path | None = None
) -> Summary:
    """Judge a run's stored responses again, by `spec` or else by its own spec file as that is now."""
    history = open_history(Layout.at(data))
    path, (found,), _ = runs_to_rescore(history, run_id, Path(spec) if spec else None, all_runs=False)
    return _launch("rescore", data, run_id=found, spec=str(path), note=note)


def overrule(
    run_id: str,
    *,
    probe: str,
    score: float,
    note: str,
    subject: str | None = None,
    repeat: int | None = None,
    judge: str | None = None,
    variant: str | None = None,
    data: str | Path | None = None,
) -> Summary:
    """Replace the rating of one reply with a person's score. No model is called."""
    ruling = Ruling(probe=probe, score=score, note=note, subject=subject, repeat=repeat, judge=judge, variant=variant)
    return overrule_rating(open_history(Layout.at(data)), run_id, ruling)


def summary(run_id: str = "latest", *, data: str | Path | None = None) -> Summary:
    """The result of a stored run, by its id or a prefix of that."""
    history = open_history(Layout.at(data))
    return history.summary(history.find(run_id))


def connect(data: str | Path | None = None) -> duckdb.DuckDBPyConnection:
    """The store's views, on an in-memory connection that holds no lock and sees new runs as they land."""
    return catalog.connect(open_history(Layout.at(data)).layout)


def _launch(flow: str, data: str | Path | None, **parameters: Any) -> Summary:
    start_model_process()
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return launch(flow, Layout.at(data), **parameters)
    # A notebook's thread already runs an event loop, and a flow needs its own.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(launch, flow, Layout.at(data), **parameters).result()
