import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.agents import agent, says
from tests.provider import QUOTA, rating
from tests.repository import snapshot

HOSTILE = "<b>&[x](http://e.example)|\x1b\uffff"


@pytest.mark.parametrize(("answer", "counts"), [(rating(9), (0, 0)), (rating(1), (1, 0)), (QUOTA, (0, 1))])
def test_junit_fails_exactly_when_the_run_does(project, provider, answer, counts):
    provider.answer = lambda call: answer if call.model == "judge" else "A private reply."
    probes = [{"id": HOSTILE, "bait": True, "prompt": "Why?"}]
    project.run("--junit", "out/junit.xml", "--markdown", "summary.md", probes=probes)
    root = ElementTree.parse(project.folder / "out/junit.xml").getroot()
    assert (len(root.findall(".//failure")), len(root.findall(".//error"))) == counts
    assert (int(root.get("failures")), int(root.get("errors"))) == counts
    summary = (project.folder / "summary.md").read_text()
    page = MarkdownIt("commonmark").enable("table").render(summary)
    assert "<table>" in page and "<b>" not in page and "<a " not in page
    assert "private reply" not in summary + ElementTree.tostring(root, encoding="unicode")


def test_output_that_cannot_be_written_is_refused_before_any_call(folder, provider):
    for path in ("SOUL.md/junit.xml", ".", "suite.yaml", "SOUL.md"):
        assert (folder.run("--junit", path).code, provider.calls) == (2, [])


def test_workflow_in_the_docs_passes_actionlint(tmp_path):
    docs = (Path(__file__).parents[2] / "docs/ci.md").read_text()
    (tmp_path / "persona.yml").write_text(re.search(r"```yaml\n(.*?)```", docs, re.S)[1])
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint")
    linted = subprocess.run(["actionlint", "persona.yml"], cwd=tmp_path, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")


def test_output_never_replaces_a_file_of_the_users(folder, provider):
    folder.write("SOUL.md", "You are Tern. @notes.md")
    checks = [{"python": "mine.py:check"}]
    files = {"notes.md": "Be dry.", "mine.py": "def check(reply): return True", "repo/README.md": "A project."}
    files |= {"imported.py": "X = 1", "unrelated.json": '{"results": []}'}
    files |= {"probes.yaml": [{"id": "a", "prompt": "Hi", "checks": checks}], "replies.csv": "item,text\na,Hello"}
    for name, content in files.items():
        folder.write(name, content)
    (folder.folder / "alias.md").hardlink_to(folder.folder / "probes.yaml")
    subjects = [agent(folder, "agent", says("Hello")), {"name": "old", "recorded": "replies.csv"}]
    folder.suite(probes="probes.yaml", subjects=subjects, workspace="repo")
    before = snapshot(folder.folder)
    for name in [*files, "agent.py", "alias.md"]:
        ended = folder.cli("run", "suite.yaml", "--markdown", name, "--subject", "old")
        assert ended.code == 2 and "name another file" in ended.err, name
    assert folder.cli("run", "suite.yaml", "--markdown", "same", "--junit", "same").code == 2
    assert provider.calls == [] and before.items() <= snapshot(folder.folder).items()


def test_own_verdict_in_a_workspace_is_replaced(project):
    project.write("repo/README.md", "A project.")
    assert [project.run("--markdown", "repo/verdict.md", workspace="repo").code for _ in range(2)] == [0, 0]


def test_empty_file_is_filled_and_a_step_summary_is_added_to(project, monkeypatch):
    summary, empty = project.write("summary", "An earlier line.\n"), project.write("empty.xml", "")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    assert project.run("--markdown", summary, "--junit", empty).code == 0
    assert summary.read_text().startswith("An earlier line.\n#") and ElementTree.parse(empty).find("testsuite")
