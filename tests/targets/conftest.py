import asyncio

import pytest

from soulcheck.records import Slot, Transcript
from soulcheck.spec.base import Spec
from soulcheck.spec.targets import Subject
from soulcheck.targets.exchange import Request
from soulcheck.targets.failures import CallFailed
from soulcheck.targets.keys import KeyRedactor
from soulcheck.targets.responders import responder_for


@pytest.fixture
def call(provider, monkeypatch):
    """One attempt at a model on the local provider, by the path that a run takes. Gives a Reply or a CallFailed."""
    monkeypatch.setenv("TEST_KEY", "made-up-0123456789")

    def make(model, *, system="Be Tern.", timeout=20, dropped=(), request=None, **keys):
        place = {"url": provider.url} if model == "url" else {"model": model, "api_base": provider.url}
        target = Subject(**place | {"api_key_env": "TEST_KEY"} | keys)
        responder = responder_for(
            target, timeout, Spec(kind="suite", name="t", subjects=[target]), KeyRedactor([target])
        )
        responder.prepare()
        asked = Request(
            slot=Slot("s", None, "i", 1), system=system, transcript=Transcript().asking("Hi"), **request or {}
        )
        try:
            return asyncio.run(responder.reply(asked, frozenset(dropped)))
        except CallFailed as failed:
            return failed

    return make
