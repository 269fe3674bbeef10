"""A project in which each call of `draft` drafts its document once more."""

import pytest

from tests.in_memory import run
from tests.kinds.draft.drafting import DOCUMENT, drafter


@pytest.fixture
def draft(folder):
    folder.write("SOUL.md", DOCUMENT)
    spec = folder.write(
        "draft.yaml", {"kind": "draft", "identity": "SOUL.md", "subjects": ["openai/m"], "out": "probes.yaml"}
    )
    return lambda answer=drafter: run(spec, answer)
