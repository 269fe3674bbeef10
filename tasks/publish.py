"""publish: the public receipts, after a deployed run."""

import asyncio
from pathlib import Path

from prefect import get_run_logger

from soulcheck.errors import InputError
from soulcheck.store.history import History
from soulcheck.store.layout import Layout
from soulcheck.tasks.retries import uncached_task


class NotPublished(Exception):
    """The folder is unchanged. The message holds nothing that the gate found."""


@uncached_task()
async def publish(layout: Layout, spec: str, out: str) -> None:
    """Publish the specs that ask for it, and none of the others that the store may hold."""
    # The detectors take a quarter of a second to import, and most runs publish nothing.
    from soulcheck.publish import publication

    history = History(layout)
    try:
        specs = [spec, *publication.specs_publishing_to(history, out)]
        outcome = await asyncio.to_thread(publication.publish, history, Path(out), specs=specs)
    except InputError as error:
        raise NotPublished(str(error)) from None
    if outcome.findings:
        raise NotPublished("; ".join(outcome.in_words()))
    get_run_logger().info("%s", " ".join(outcome.in_words()))
