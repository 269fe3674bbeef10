"""Wrote `pinned.json.gz`, with the Python of commit c3945af: `python -m tests.store.c3945af.pin`.

It holds what that commit reads in both stores, and how it ends each unfinished run. It is never written again.
"""

import os
import tempfile
from contextlib import chdir, closing, contextmanager
from pathlib import Path

from soulcheck.server.local import own_server
from soulcheck.store.layout import Layout
from tests.project import Project
from tests.provider import Provider
from tests.release.pins import write_pin
from tests.store.released import PIN, RUNS, STORES, UNFINISHED, restore, resumed, shown


@contextmanager
def copy_of(store):
    with tempfile.TemporaryDirectory() as folder, chdir(folder), closing(Provider()) as provider:
        project = Project(Path(folder), provider)
        os.environ |= restore(store, project)
        yield project


def values_in(store):
    with copy_of(store) as project:
        views = {view["name"]: project.sql(f"from {view['name']}") for view in project.sql("show tables")}
        return {"views": views, "shown": {run["run_id"]: shown(project, run["run_id"]) for run in views["runs"]}}


def ending_of(name):
    with copy_of("c3945af") as project:
        return resumed(project, RUNS[name])


def main():
    with tempfile.TemporaryDirectory() as folder, own_server(Layout(Path(folder)), temporary=True) as server:
        server.wait_until_ready()
        os.environ["PREFECT_API_URL"] = server.url
        endings = {name: ending_of(name) for name in UNFINISHED}
        write_pin(PIN, {store: values_in(store) for store in STORES} | {"resumed": endings})


if __name__ == "__main__":
    main()
