"""Copies of the stores that releases wrote, and what the command line says of them."""

import json
import shutil
from pathlib import Path

from tests.store.scripted_models import answer, asked

HERE = Path(__file__).absolute().parent
STORES = ("format-1", "c3945af")
PIN = HERE / "c3945af/pinned.json.gz"
RUNS = json.loads((HERE / "c3945af/runs.json").read_text())
"""The ids of the runs in the store of c3945af, by what they show."""
UNFINISHED = [name for name in RUNS if name.startswith("unfinished")]


def restore(store, project):
    """Give the project the store just as it was left, with its specs and its models. Returns their environment."""
    for part, place in {"tables": "data/tables", "journal": "data/journal", "project": "."}.items():
        if (HERE / store / part).is_dir():
            shutil.copytree(HERE / store / part, project.folder / place, dirs_exist_ok=True)
    project.provider.answer = answer
    return {"OPENAI_BASE_URL": project.provider.url}


def shown(project, run_id):
    printed = project.cli("show", run_id, "--json").out
    return json.loads(printed.replace(str(project.folder.resolve()), "FOLDER"))


def resumed(project, run_id):
    """How a resume ends, what it asks, and the trimmed document if it writes one."""
    ended = project.cli("resume", run_id, "--json")
    assert "results" in ended.json, ended.err
    return {
        "exit_code": ended.code,
        "calls": sorted(map(asked, project.provider.calls)),
        "trimmed": [Path(file).read_text() for file in ended.json["files"] if Path(file).name == "trimmed.md"],
        **{key: ended.json[key] for key in ("run_id", "status", "cause", "scoring", "resumed", "spend", "results")},
    }
