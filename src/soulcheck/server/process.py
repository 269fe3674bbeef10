"""The Prefect server of a store, as a process of its own: `python -m … SOCKET temporary|full`.

It ends when its standard input closes, so it cannot outlive the command that started it.
"""

import asyncio
import gc
import os
import sqlite3
import sys
import threading
from contextlib import closing, suppress
from importlib.metadata import distribution, version
from pathlib import Path

from filelock import FileLock

from soulcheck.paths import cache_folder
from soulcheck.saving import save


def main(socket_descriptor: int, *, temporary: bool) -> None:
    home = Path(os.environ["PREFECT_HOME"])
    migrating = threading.Lock()
    server = None

    def end_with_parent() -> None:
        os.read(0, 1)
        with migrating:  # Half a migration would spoil the database.
            if server:
                server.should_exit = True
                threading.Event().wait(10)
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    gc.disable()
    # Prefect unpacks its UI into its own installation, and serves none if it cannot write there.
    if not os.access(str(distribution("prefect").locate_file("prefect")), os.W_OK):
        os.environ.setdefault("PREFECT_SERVER_UI_STATIC_DIRECTORY", str(home / "ui"))
    import uvicorn
    from prefect.server.api.server import create_app

    from soulcheck.server.retry_busy import retry_on_busy
    from soulcheck.server.same_origin import same_origin_only

    with FileLock(home / "migration.lock"), migrating:
        _migrate(home)
    app = same_origin_only(retry_on_busy(create_app(ephemeral=temporary, final=True)))
    gc.freeze()
    gc.enable()
    config = uvicorn.Config(app, fd=socket_descriptor, log_level="warning", timeout_graceful_shutdown=3)
    server = uvicorn.Server(config)
    server.run()
    os._exit(0)  # Everything is committed, and tearing down the interpreter takes a second.


def _migrate(home: Path) -> None:
    """Building an empty database takes Prefect many seconds, so each version's is built once and then copied."""
    database, marker, current = home / "prefect.db", home / "version", version("prefect")
    if database.exists() and marker.exists() and marker.read_text() == current:
        return
    template, new = cache_folder() / f"prefect-{current}.db", not database.exists()
    if new and template.exists():
        save(database, template.read_bytes())
    else:
        asyncio.run(_create_tables())
        if new:
            _keep_copy(database, template)
    marker.write_text(current)


async def _create_tables() -> None:
    from prefect.server.database import provide_database_interface
    from prefect.server.models.block_registration import run_block_auto_registration

    database = provide_database_interface()
    await database.create_db()
    async with await database.session() as session:
        await run_block_auto_registration(session=session)
    await (await database.engine()).dispose()


def _keep_copy(database: Path, template: Path) -> None:
    with suppress(OSError, sqlite3.Error), closing(sqlite3.connect(database)) as source:
        save(template, source.serialize())


if __name__ == "__main__":
    main(int(sys.argv[1]), temporary=sys.argv[2] == "temporary")
