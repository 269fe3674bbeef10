"""Starting, resuming, rescoring and overruling a run. Each holds the run's lock throughout."""

import shutil
import socket
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID, uuid4

from soulcheck.causes import INTERRUPTED
from soulcheck.engine.budget import Allowance
from soulcheck.engine.context import RunContext
from soulcheck.engine.overruling import Ruling, overruled_rows
from soulcheck.engine.preflight import require_setup
from soulcheck.engine.request import RunRequest
from soulcheck.engine.rescoring import (
    corrected_spec,
    has_same_questions,
    retraced_decisions,
    reusable_ratings,
    reuse_judgements,
)
from soulcheck.errors import InputError
from soulcheck.git import git_text
from soulcheck.identity.revisions import commit_of
from soulcheck.records import Decision, Rescore, Response, Run, Scoring
from soulcheck.results import Summary
from soulcheck.spec.base import Spec
from soulcheck.spec.loading import stored_spec
from soulcheck.store import catalog
from soulcheck.store.evidence import Evidence
from soulcheck.store.history import History
from soulcheck.store.locks import Busy, heartbeat, holding, shares_at_work
from soulcheck.store.runs import lacks_rows, read_run

# A reader holds a dead run's lock for a moment while it marks the run as interrupted.
_LOCK_WAIT_S = 5

Attempt = AbstractContextManager[tuple[RunContext, Evidence]]
"""A run that is open for work, with the evidence that earlier attempts left."""


class AlreadyComplete(Exception):
    """The run to be resumed is already complete."""

    def __init__(self, run: Run) -> None:
        self.run = run


@contextmanager
def start_run(
    history: History, request: RunRequest, flow_run_id: UUID, run_id: str | None = None
) -> Iterator[tuple[RunContext, Evidence]]:
    require_setup(request)
    history.verify()
    catalog.prepare(history.layout)
    spec = request.spec
    commit, uncommitted = commit_of(spec.document)
    run = Run(
        run_id=run_id or run_id_for(flow_run_id),
        spec=spec.name,
        spec_path=str(request.path),
        kind=spec.kind,
        started_at=datetime.now(UTC),
        partial=request.partial,
        identity=spec.document.text if spec.document else None,
        identity_digest=spec.document.digest if spec.document else None,
        git_commit=git_text(request.path.parent, "rev-parse", "--verify", "HEAD"),
        identity_commit=commit,
        identity_uncommitted=uncommitted,
        against=request.against,
        some_subjects=request.some_subjects,
        has_decisions=True,
        machine=socket.gethostname(),
        flow_run_id=str(flow_run_id),
    )
    context = RunContext(history, run, spec)
    _ = context.past.baseline  # One that has lost a file is refused before any call.
    context.dispatcher.prepare(spec.targets)
    with _locked(history, run.run_id), _recording_attempt(context, _opening_rows(context, spec, None)):
        yield context, Evidence()


@contextmanager
def resume_run(
    history: History,
    run_reference: str,
    flow_run_id: UUID,
    max_calls: int | None = None,
    max_cost_usd: float | None = None,
    *,
    asks_subjects: bool = True,
) -> Iterator[tuple[RunContext, Evidence]]:
    """Each attempt has the spec's budget afresh, unless another is given."""
    with _lock_and_recover_run(history, run_reference) as run:
        if is_complete(run):
            raise AlreadyComplete(run)
        spec = stored_spec(history.scoring(run).spec).with_budget(max_calls, max_cost_usd)
        resumed = replace(_next_attempt(run, flow_run_id), resumed=True)
        context, evidence = RunContext(history, resumed, spec, asks_subjects=asks_subjects), history.evidence(run)
        context.was_interrupted = not asks_subjects and _was_interrupted(history, run)
        if lacks_rows(history, run.run_id, run.kind):  # A reply that is asked for again must not inherit a rating.
            evidence = Evidence(row for row in evidence.own_rows() if evidence.answered(row.slot))
        context.dispatcher.prepare(spec.targets if asks_subjects else spec.judges)
        with _recording_attempt(context, _recall_decisions(context, evidence)):
            yield context, evidence


@contextmanager
def rescore_run(
    history: History, run_id: str, flow_run_id: UUID, rescore: Rescore, allowance: Allowance
) -> Iterator[tuple[RunContext, Evidence]]:
    """Questions that a judge has already answered are not asked again, unless the rescore is fresh."""
    with _lock_and_recover_run(history, run_id) as run:
        spec, changes, warnings = corrected_spec(history, run, Path(rescore.spec_path))
        run = replace(_next_attempt(run, flow_run_id), scoring=run.scoring + 1, warnings=tuple(warnings))
        context = RunContext(history, run, spec.with_budget(*allowance), asks_subjects=False)
        context.was_interrupted = _was_interrupted(history, run)
        with _new_scoring(context, spec, rescore.note or changes, rescore) as evidence:
            yield context, evidence


def retry_refused_run(history: History, refused: Run, request: RunRequest, flow_run_id: UUID) -> Attempt:
    """Go on with the spec as it is now. The stored replies are kept, unless it asks other questions or subjects."""
    old, new = stored_spec(history.scoring(refused).spec), request.spec
    if new.model_dump() == old.model_dump():
        return resume_run(history, refused.run_id, flow_run_id)
    if has_same_questions(old, new):
        return _correct_run(history, refused.run_id, flow_run_id, new)
    return start_run(history, request, flow_run_id, run_id_for(uuid4()))


@contextmanager
def _correct_run(history: History, run_id: str, flow_run_id: UUID, spec: Spec) -> Iterator[tuple[RunContext, Evidence]]:
    with _lock_and_recover_run(history, run_id) as run:
        # The refused scoring has no result, so this one stands from the start.
        run = replace(_next_attempt(run, flow_run_id), warnings=(), scoring=run.scoring + 1, standing=run.scoring + 1)
        context = RunContext(history, run, spec)
        with _new_scoring(context, spec, "the spec was corrected after a refusal") as evidence:
            yield context, evidence


@contextmanager
def _new_scoring(context: RunContext, spec: Spec, note: str, rescore: Rescore | None = None) -> Iterator[Evidence]:
    history, run_id = context.history, context.run.run_id
    evidence = Evidence(history.records(Response, run_id))
    recalled = _recall_decisions(context, evidence)
    kept, must_ask = reuse_judgements(context, evidence, reusable_ratings(history, run_id, rescore))
    context.dispatcher.prepare(spec.targets if context.asks_subjects else spec.judges if must_ask else [])
    with _recording_attempt(context, [*_opening_rows(context, spec, note, rescore), *recalled, *kept]):
        yield evidence


def overrule_rating(history: History, run_reference: str, ruling: Ruling) -> Summary:
    """Add a scoring that is the standing one but for a person's score. No model is called, so no flow is needed."""
    with _lock_and_recover_run(history, run_reference) as run:
        standing = read_run(history, run.run_id).standing
        spec, evidence = stored_spec(standing.spec_json), standing.evidence
        evidence.add(overruled_rows(spec, evidence, ruling))
        run = replace(_next_attempt(run, run.flow_run_id), scoring=run.scoring + 1, warnings=standing.state.warnings)
        context = RunContext(history, run, spec, asks_subjects=False)
        context.was_interrupted = standing.state.cause == INTERRUPTED
        recalled = _recall_decisions(context, evidence)
        conclusion = context.plan.conclude(evidence, context.plan.gate(evidence), context.past)
        ratings = [row.kept() for row in evidence.judgements.values()]
        opening = _opening_rows(context, spec, f"a person overruled a rating of {ruling.probe}: {ruling.note}")
        with _recording_attempt(context, [*opening, *recalled, *evidence.checks.values(), *ratings]):
            context.end_with(conclusion, evidence, standing=run.scoring)
    return history.summary(context.run)


def _recall_decisions(context: RunContext, evidence: Evidence) -> list[Decision]:
    """Put the run's decisions into the evidence, and give those that are yet to be stored."""
    history, run = context.history, context.run
    retraced = [] if run.has_decisions or context.asks_subjects else retraced_decisions(history, run)
    stored = [each for each in history.decisions(run.run_id) if not (each.provisional and context.asks_subjects)]
    evidence.decisions = {each.name: each for each in (*stored, *retraced)}
    context.run = replace(run, has_decisions=True)
    return retraced


def is_complete(run: Run) -> bool:
    return run.status in ("passed", "failed") and run.cause is None


def _was_interrupted(history: History, run: Run) -> bool:
    return read_run(history, run.run_id, evidence=False).standing.state.cause == INTERRUPTED


def _next_attempt(run: Run, flow_run_id: UUID | str | None) -> Run:
    restarted = replace(run, status="running", cause=None, finished_at=None, reset_at=None, files=(), resume_helps=True)
    flow_run = str(flow_run_id) if flow_run_id else None
    return replace(restarted, refused=False, missing=(), attempt=run.attempt + 1, flow_run_id=flow_run)


def _opening_rows(context: RunContext, spec: Spec, note: str | None, rescore: Rescore | None = None) -> list[object]:
    for warning in context.plan.warnings():
        context.warn(warning)
    scoring = Scoring(number=context.run.scoring, spec=spec.model_dump_json(), note=note, rescore=rescore)
    return [scoring, *context.plan.items()]


def _locked(history: History, run_id: str) -> AbstractContextManager[None]:
    taken = InputError(f"another process is working on run {run_id}; wait for it to end")
    return holding(history.layout, run_id, wait_s=_LOCK_WAIT_S, if_busy=taken)


@contextmanager
def _lock_and_recover_run(history: History, run_reference: str) -> Iterator[Run]:
    run_id = history.find(run_reference).run_id
    with _locked(history, run_id):
        try:
            history.settle(run_id)
        except Busy:
            raise InputError(f"workers are finishing their calls for run {run_id}; try again in a moment") from None
        yield history.find(run_id)


@contextmanager
def _recording_attempt(context: RunContext, first_rows: Sequence[object]) -> Iterator[None]:
    layout, run_id = context.history.layout, context.run.run_id
    with heartbeat(layout, run_id):
        context.journal.add([*first_rows, context.run])
        context.journal.seal()
        context.progress.run_id = run_id
        cause = INTERRUPTED
        try:
            yield
        except InputError as error:
            cause = str(error)
            raise
        finally:
            if context.run.status == "running":
                context.end_early(cause)
            context.progress.spent += context.dispatcher.budget.spent
            if not any(layout.journal(run_id).glob("*.jsonl")) and not shares_at_work(layout, run_id):
                shutil.rmtree(layout.journal(run_id), ignore_errors=True)


def run_id_for(flow_run_id: UUID) -> str:
    """A flow run always names the same run, so retrying it resumes. The letter keeps the id from being a number."""
    digits = flow_run_id.hex[-12:]
    return "ghjkmnpqrstvwxyz"[int(digits[0], 16)] + digits[1:]
