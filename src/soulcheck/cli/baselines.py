"""The commands that hold runs against a baseline, and trace a fall from it."""

from typing import Annotated

from typer import Option

from soulcheck.cli.options import Data, Json, MaxCalls, MaxCost, Rejudge, RunName, SpecFile
from soulcheck.cli.output import print_note, print_result
from soulcheck.cli.watching import conclude, watch_new_run
from soulcheck.engine.estimate import estimate
from soulcheck.engine.request import admission_request, bisection_request
from soulcheck.report.presentation import presentation_of
from soulcheck.store.baselines import pin
from soulcheck.store.history import open_history
from soulcheck.store.layout import Layout


def baseline(
    name: RunName,
    note: Annotated[str | None, Option(help="Why. Stored with the pin.")] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    history = open_history(Layout.at(data))
    run = history.find(name)
    pin(history, run, note)
    warnings = presentation_of(run.kind, history.results(run)).advice_on_pinning()
    lines = [f"Run {run.run_id} is now the baseline of {run.spec}.", *(f"Warning: {each}" for each in warnings)]
    print_result({"spec": run.spec, "run_id": run.run_id, "warnings": warnings}, lines, as_json=as_json)


def admit(
    spec: SpecFile,
    model: Annotated[str, Option(help="The candidate: a litellm model, or a subject of the spec.")],
    against: Annotated[str | None, Option(help="The baseline's subject that it must match. Else the first.")] = None,
    arm: Annotated[str | None, Option(help="exit or local. Else that subject's.")] = None,
    api_base: Annotated[str | None, Option(help="The candidate's server.")] = None,
    api_key_env: Annotated[str | None, Option(help="The variable that holds its key.")] = None,
    repeats: Annotated[int | None, Option(min=1, help="Decide at this many. Else at 3, 6 or 12, as needed.")] = None,
    rejudge: Rejudge = False,
    max_calls: MaxCalls = None,
    max_cost_usd: MaxCost = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    layout = Layout.at(data)
    candidate = {"model": model, "arm": arm, "api_base": api_base, "api_key_env": api_key_env}
    history, budget = open_history(layout), {"max_calls": max_calls, "max_cost_usd": max_cost_usd}
    request = admission_request(history, spec, candidate, against, repeats, rejudge=rejudge)
    request = request.prepared(history, max_calls, max_cost_usd)
    print_note(str(estimate(request.spec)))
    options = candidate | budget | {"against": against, "repeats": repeats, "rejudge_baseline": rejudge}
    conclude(watch_new_run(request, layout, "admit", **options), layout, as_json=as_json)


def bisect(
    spec: SpecFile,
    good: Annotated[str, Option(metavar="REF", help="A revision at which the probes were kept.", show_default=False)],
    bad: Annotated[str | None, Option(metavar="REF", help="One at which they are not. Else what is on disk.")] = None,
    subject: Annotated[str | None, Option(help="Whom to ask. Else the one that regressed, or the first.")] = None,
    probes: Annotated[
        list[str] | None, Option("--probe", help="Ask this one. Repeatable. Else those that fell.")
    ] = None,
    max_calls: MaxCalls = None,
    max_cost_usd: MaxCost = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    layout = Layout.at(data)
    history, budget = open_history(layout), {"max_calls": max_calls, "max_cost_usd": max_cost_usd}
    request = bisection_request(history, spec, good, bad, subject, probes or ())
    request = request.prepared(history, max_calls, max_cost_usd)
    print_note(str(estimate(request.spec)))
    options = {"good": good, "bad": bad, "subject": subject, "probes": probes, **budget}
    conclude(watch_new_run(request, layout, "bisect", **options), layout, as_json=as_json)
