"""aggregate: turn the evidence into results, and seal the run into Parquet."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from prefect import get_run_logger

from soulcheck.engine.context import RunContext
from soulcheck.kinds.plan import Conclusion, concluded
from soulcheck.records import Gate
from soulcheck.results import Summary
from soulcheck.store.compaction import compact
from soulcheck.store.evidence import Evidence
from soulcheck.store.layout import StoreError, writing
from soulcheck.store.runs import read_run
from soulcheck.tasks.retries import uncached_task


@uncached_task()
async def aggregate(context: RunContext, evidence: Evidence, gates: Mapping[str, Gate]) -> Summary:
    """The summary is read back from the store, so it is the one that `show` will give."""
    conclusion = concluded(context.plan, context.planned, evidence, gates, context.past)
    if evidence.has_only_lasting_gaps:
        conclusion = replace(conclusion, resume_helps=False)
    layout = context.history.layout
    with writing(layout):
        for name, content in conclusion.files.items():
            layout.files(context.run).mkdir(parents=True, exist_ok=True)
            (layout.files(context.run) / name).write_bytes(content)
    context.end_with(conclusion, evidence, standing=_scoring_to_use(context, evidence, conclusion))
    for warning in context.run.warnings:
        get_run_logger().warning("%s", warning)
    context.plan.write_out(conclusion)
    with suppress(StoreError):  # The run is stored, and merging can wait for the next.
        compact(layout)
    return context.history.summary(context.run)


def _scoring_to_use(context: RunContext, evidence: Evidence, conclusion: Conclusion) -> int:
    """A rescore replaces the scoring before it, unless more of its ratings are missing and it finds no new failure."""
    run = context.run
    if run.scoring == run.standing:
        return run.scoring
    before = read_run(context.history, run.run_id).standing
    newly_failed = conclusion.status == "failed" and before.state.status != "failed"
    lacks_more = bool(before.evidence.judgements) and evidence.unrated > before.evidence.unrated
    return run.standing if lacks_more and not newly_failed else run.scoring
