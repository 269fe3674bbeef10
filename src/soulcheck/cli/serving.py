"""The command that runs specs unattended."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from soulcheck.cli.options import Data, Json
from soulcheck.cli.output import print_note, print_result
from soulcheck.engine.preflight import require_setup
from soulcheck.engine.request import read_request
from soulcheck.errors import InputError
from soulcheck.server import serving
from soulcheck.store.layout import Layout


def serve(
    specs: Annotated[list[Path] | None, Argument(metavar="[SPEC]...", help="Specs to run on their schedules.")] = None,
    port: Annotated[int, Option(min=0, max=65535, help="The UI's port, on loopback. 0 takes a free one.")] = 4200,
    data: Data = None,
    as_json: Json = False,
) -> None:
    requests = [read_request(path) for path in specs or ()]
    for request in requests:
        require_setup(request)
        if (first := next(each for each in requests if each.spec.name == request.spec.name)) is not request:
            problem = f'"{request.spec.name}" is taken by {first.path}; rename one'
            raise InputError(problem, file=request.path, field="name")
    schedules = {request.spec.name: request.spec.schedule for request in requests}

    for spec in (request.spec for request in requests if request.spec.schedule and not request.spec.notify):
        print_note(f"Warning: {spec.name} has no `notify`, so nobody is told when a run of it does not pass.")

    def on_ready(ui: str) -> None:
        when = (f"  {name}: {schedule or 'no schedule'}" for name, schedule in schedules.items())
        lines = [f"The UI is at {ui}", *when, "Ctrl-C stops it."]
        print_result({"ui": ui, "api": f"{ui}/api", "specs": list(schedules)}, lines, as_json=as_json)

    print_note("Starting the Prefect server…")
    serving.serve(requests, Layout.at(data), port, on_ready, print_note)
    print_note("Stopped. The history is kept for the next start.")
