"""The commands that turn the store into pages: the private report, the public receipts and their leak gate."""

import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from soulcheck.cli.options import Data, Json
from soulcheck.cli.output import print_note, print_result
from soulcheck.errors import InputError
from soulcheck.paths import from_home
from soulcheck.publish import publication
from soulcheck.publish.leaks import gate
from soulcheck.publish.leaks.detect import Detector, machine_names
from soulcheck.publish.terms import read_terms
from soulcheck.report.site.pages import write_report
from soulcheck.store.history import open_history
from soulcheck.store.layout import Layout

Terms = Annotated[list[str] | None, Option("--term", help="A word or name that must not be published. Repeatable.")]
TermsFile = Annotated[Path | None, Option("--terms", metavar="FILE", help="A file of such terms, one a line.")]


def report(
    out: Annotated[Path, Option("--out", metavar="DIR", help="The folder for the pages.", show_default=False)],
    name: Annotated[str | None, Argument(metavar="[RUN]", help="Only this run: its id, a prefix, or latest.")] = None,
    in_browser: Annotated[bool, Option("--open", help="Then open it in your browser.")] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    written = write_report(open_history(Layout.at(data)), from_home(out), name)
    if in_browser and not webbrowser.open(written.index.as_uri()):
        print_note("No browser was found to open it in.")
    lines = [f"Open {written.index.as_uri()}", "The report holds replies, so keep it private."]
    print_result(written, lines, as_json=as_json)


def publish(
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder, or an earlier publication.")],
    specs: Annotated[list[str] | None, Option("--spec", metavar="NAME", help="Only this spec. Repeatable.")] = None,
    term: Terms = None,
    terms: TermsFile = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    private = _all_terms(term, terms)
    outcome = publication.publish(open_history(Layout.at(data)), out, specs=specs or (), terms=private)
    print_result(outcome, outcome.in_words(), as_json=as_json)
    if outcome.findings:
        raise Exit(1)


def scan(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to scan.", show_default=False)],
    term: Terms = None,
    terms: TermsFile = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    layout = Layout.at(data)
    # A mistyped store would pass a folder that names its machines.
    if data and not layout.root.is_dir():
        raise InputError("there is no store here; correct --data, or leave it out", file=data)
    findings = gate.scan(folder, Detector(machine_names(open_history(layout)), _all_terms(term, terms)))
    lines = [f"{found.file}{f':{found.line}' if found.line else ''}: {found.kind}" for found in findings]
    lines.append(f"Findings: {len(findings)}. Do not publish this folder." if findings else "No findings.")
    print_result({"status": "failed" if findings else "passed", "findings": findings}, lines, as_json=as_json)
    if findings:
        raise Exit(1)


def _all_terms(given: list[str] | None, file: Path | None) -> list[str]:
    return [*(given or []), *(read_terms(file) if file else [])]
