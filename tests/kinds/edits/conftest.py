"""A repository whose last commit has the ten rules and their probes."""

import pytest

from tests.kinds.edits.editing import IDENTITY, PROBES
from tests.repository import Repository


@pytest.fixture
def repository(folder):
    repository = Repository(folder.folder)
    repository.commit({"SOUL.md": IDENTITY, "suite.yaml": folder.suite(probes=PROBES).read_text()})
    return repository
