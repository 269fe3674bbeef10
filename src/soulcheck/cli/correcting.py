"""The commands that finish or correct a stored run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, NoReturn

from typer import Exit, Option

from soulcheck.cli.options import Data, Json, MaxCalls, MaxCost, RunName
from soulcheck.cli.output import print_blocks, print_json, print_note
from soulcheck.cli.watching import conclude, watch
from soulcheck.engine.attempts import is_complete, overrule_rating
from soulcheck.engine.overruling import Ruling
from soulcheck.engine.rescore_runs import runs_to_rescore, runs_unreached, stopped_rescore
from soulcheck.records import Rescore
from soulcheck.report.presentation import headline
from soulcheck.store.history import History, open_history
from soulcheck.store.layout import Layout
from soulcheck.targets.model_process import start_model_process


def resume(
    name: RunName = "latest",
    max_calls: MaxCalls = None,
    max_cost_usd: MaxCost = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    layout = Layout.at(data)
    history = open_history(layout)
    found = history.find(name)
    stopped = stopped_rescore(history, found.run_id)
    if is_complete(found) and not stopped:
        print_note(f"Run {found.run_id} is already complete, so nothing was called.")
        conclude(history.summary(found), layout, as_json=as_json)
    start_model_process()
    summary = watch("resume", layout, run_id=found.run_id, max_calls=max_calls, max_cost_usd=max_cost_usd)
    if stopped:
        _conclude_all(history, stopped, {}, as_json=as_json)
    conclude(summary, layout, as_json=as_json)


def rescore(
    name: RunName = "latest",
    spec: Annotated[Path | None, Option(help="The corrected spec. Else the run's own file is read again.")] = None,
    note: Annotated[str | None, Option(help="Why. Stored with the new scoring.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Ask the judges again even where nothing changed.")] = False,
    all_runs: Annotated[bool, Option("--all", help="Every run of that run's spec, the oldest first.")] = False,
    max_calls: MaxCalls = None,
    max_cost_usd: MaxCost = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    layout = Layout.at(data)
    history = open_history(layout)
    path, run_ids, skipped = runs_to_rescore(history, name, spec, all_runs=all_runs)
    options = {"note": note, "fresh": fresh, "all_runs": all_runs, "max_calls": max_calls, "max_cost_usd": max_cost_usd}
    start_model_process()
    summary = watch("rescore", layout, run_id=run_ids[-1], spec=str(path), **options)
    if all_runs and (begun := history.scoring(history.find(run_ids[0])).rescore):
        _conclude_all(history, begun, skipped, as_json=as_json)
    conclude(summary, layout, as_json=as_json)


def _conclude_all(history: History, rescore: Rescore, skipped: Mapping[str, str], *, as_json: bool) -> NoReturn:
    """Exits as the latest run does, or with 3 if a cutoff kept the rescore from getting there."""
    unreached = runs_unreached(history, rescore)
    rescored = [history.summary(history.find(run_id)) for run_id in rescore.run_ids if run_id not in unreached]
    remedy = f"a cutoff came first; `soulcheck resume {rescore.run_ids[-1]}` goes on, and pays for nothing twice"
    skipped = {**skipped, **dict.fromkeys(unreached, remedy)}
    if as_json:
        print_json({"runs": rescored, "skipped": skipped})
    else:
        for summary in rescored:
            print_blocks([headline(summary), *(f"  Warning: {warning}" for warning in summary.warnings)])
        print_blocks(f"Run {run_id} was not rescored: {why}" for run_id, why in skipped.items())
    raise Exit(3 if unreached else rescored[-1].exit_code)


def overrule(
    name: RunName,
    probe: Annotated[str, Option(help="The probe whose reply was rated wrongly.", show_default=False)],
    score: Annotated[float, Option(help="Your score, from 0 to 10.", show_default=False)],
    note: Annotated[str, Option(help="Why. It is shown with the rating.", show_default=False)],
    subject: Annotated[str | None, Option(help="Whose reply, if the run has several subjects.")] = None,
    repeat: Annotated[int | None, Option(help="Which repeat, if there are several.")] = None,
    judge: Annotated[str | None, Option(help="Only this judge's rating. Else every judge's, of that reply.")] = None,
    variant: Annotated[str | None, Option(help='In a long conversation, where: such as "depth 25".')] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    layout = Layout.at(data)
    ruling = Ruling(probe=probe, score=score, note=note, subject=subject, repeat=repeat, judge=judge, variant=variant)
    conclude(overrule_rating(open_history(layout), name, ruling), layout, as_json=as_json)
