"""The commands that start from a bare document."""

import shlex
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from soulcheck.cli.options import ApiBase, ApiKeyEnv, Data, DryRun, Json, MaxCalls, MaxCost
from soulcheck.cli.output import print_blocks, print_json, print_note
from soulcheck.cli.servers import beside
from soulcheck.cli.watching import announce, conclude, watch_new_run
from soulcheck.engine.allowance import write_budget
from soulcheck.engine.estimate import estimate
from soulcheck.engine.preflight import require_setup
from soulcheck.engine.request import RunRequest, request_from_options
from soulcheck.errors import InputError
from soulcheck.report.brief import on_a_screen
from soulcheck.spec.loading import stored_spec
from soulcheck.starter.models import keys_for
from soulcheck.starter.project import identity_paths, plan_project, write_files
from soulcheck.store.history import History
from soulcheck.store.layout import Layout


def init(
    documents: Annotated[
        list[Path] | None, Argument(metavar="[DOC]...", help="Your identity's files or folder.")
    ] = None,
    folder: Annotated[Path, Option("--dir", help="Where to write the project.")] = Path(),
    model: Annotated[
        str | None, Option(help="A litellm model or an agent CLI. It drafts the probes, and is tested.")
    ] = None,
    judge: Annotated[str | None, Option(help="The judge. Else one from another maker, if you have its key.")] = None,
    api_base: ApiBase = None,
    api_key_env: ApiKeyEnv = None,
    max_calls: MaxCalls = None,
    max_cost_usd: MaxCost = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    if model and not documents:
        raise InputError("drafts probes from your document; name it, as in `init SOUL.md --model M`", field="--model")
    subject = keys_for(model, api_base, api_key_env) if model else None
    judging = beside(keys_for(judge), subject or {}) if judge else None
    project, texts = plan_project(folder, documents or [], subject, judging)
    summary, layout = None, Layout.at(data)
    if subject:
        request = _request(layout, documents or [], subject, folder / "probes.yaml", max_calls, max_cost_usd)
        require_setup(request)
    write_files(folder, texts)
    if subject:
        print_note(str(estimate(request.spec)))
        summary = watch_new_run(request, layout)
    for suite in project.suites:
        try:
            write_budget(suite)
        except InputError as error:
            print_note(f"Warning: {suite.name} has no budget, since its calls cannot be counted yet: {error}")
    if as_json:
        print_json(asdict(project) | {"draft": summary})
    else:
        print_blocks(on_a_screen(replace(summary, files=()), History(layout)) if summary else ())
        print_blocks(
            [*(f"Wrote {file}" for file in project.files if file.exists()), "", *project.models, *project.notes]
        )
        if project.todos:
            print_blocks(["", "Marked `todo` for you to fill in or confirm:", *(f"  {todo}" for todo in project.todos)])
        print_blocks(["", f"Next: `soulcheck check {shlex.quote(str(project.spec))}` counts the calls and their cost."])
    raise Exit(summary.exit_code if summary else 0)


def draft(
    documents: Annotated[list[Path] | None, Argument(metavar="DOC...", help="Your identity's files or folder.")] = None,
    *,
    model: Annotated[str, Option(help="The litellm model, or the agent CLI, that drafts.", show_default=False)],
    from_run: Annotated[
        str | None, Option(metavar="RUN", help="Turn the breaks of this run of `observe` into private probes.")
    ] = None,
    out: Annotated[Path, Option(metavar="FILE", help="A new file, or one that was drafted before.")] = Path(
        "probes.yaml"
    ),
    dry_run: DryRun = False,
    api_base: ApiBase = None,
    api_key_env: ApiKeyEnv = None,
    max_calls: MaxCalls = None,
    max_cost_usd: MaxCost = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    layout = Layout.at(data)
    history, drafter = History(layout), keys_for(model, api_base, api_key_env)
    if from_run:
        from_run = (run := history.find(from_run)).run_id
        observed = stored_spec(history.scoring(run).spec).document
        documents = documents or list(map(Path, observed.named if observed else ()))
    if not documents:
        raise InputError("is missing; name your identity's files or folder, as in `draft SOUL.md`", field="DOC")
    request = _request(layout, documents, drafter, out, max_calls, max_cost_usd, from_run)
    spec = request.prepared(history).spec
    if not (cost := announce(spec)):
        cost, what = estimate(spec), "break" if from_run else "section"
        again = "To draft one again, delete its probes and its `drafted:` line."
        print_note(str(cost) if cost.calls else f"Every {what} has been drafted into {out} already. {again}")
    if not dry_run:
        summary = watch_new_run(request, layout)
        conclude(replace(summary, files=(str(out.absolute()),) if summary.files else ()), layout, as_json=as_json)
    if as_json:
        print_json(cost)


def _request(
    layout: Layout,
    documents: list[Path],
    drafter: dict[str, str],
    out: Path,
    max_calls: int | None,
    max_cost_usd: float | None,
    from_run: str | None = None,
) -> RunRequest:
    identity = [str(path.absolute()) for path in identity_paths(documents)]
    keys = {
        "kind": "draft",
        "name": f"draft-{documents[0].absolute().stem}"[:200],
        "identity": identity,
        "subjects": [drafter],
        "from_run": from_run,
    }
    budget = {"max_calls": max_calls, "max_cost_usd": max_cost_usd}
    return request_from_options(layout, {**keys, "out": str(out.absolute()), **budget})
