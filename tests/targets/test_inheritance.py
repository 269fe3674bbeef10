"""Nothing that a program inherits, in its environment or in its copy, leads back to the user's own tree."""

import asyncio
import os
import shlex
import sys
import tempfile
import venv
from contextlib import contextmanager
from pathlib import Path

import pytest

from soulcheck.checks.conduct import Verify
from soulcheck.checks.function_process import FunctionProcess
from soulcheck.git import environment_without_repository
from soulcheck.records import Slot, Transcript
from soulcheck.spec.loading import load_spec
from soulcheck.targets.exchange import Request
from soulcheck.targets.failures import CallFailed
from soulcheck.targets.harness import HarnessResponder
from soulcheck.targets.process import Place, run_here
from soulcheck.targets.workspace import Blueprint, empty_workspace
from tests.agents import agent
from tests.repository import Repository, snapshot

COMMITS = """open('agent.txt', 'w').write('mine')
for command in ('git add --all', 'git commit -qm Agent'): subprocess.run(command.split(), check=True)
print('Done')"""


@pytest.fixture
def repository(folder):
    repository = Repository(folder.folder / "repo")
    repository.commit({"src/a.py": "old\n"})
    return repository


@contextmanager
def copy_of(source):
    with empty_workspace() as workspace:
        workspace.fill(Blueprint(str(source), None, []))
        yield workspace


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def printed(workspace, *command, **keys):
    ran = asyncio.run(workspace.verify(Verify(verify=list(command)), **keys))
    assert ran.exit == 0, ran.output
    return ran.output


def answer(spec, workspace=None, prompt="Hi"):
    asked = Request(
        slot=Slot("s", None, "i", 1), system=None, transcript=Transcript().asking(prompt), workspace=workspace
    )
    return asyncio.run(HarnessResponder(spec.subjects[0], 30, spec).reply(asked, ())).text


@pytest.mark.parametrize("kind", ["clone", "worktree"])
def test_agent_that_commits_under_a_pre_commit_hook_leaves_the_users_repository_alone(project, repository, kind):
    mine = repository
    if kind == "worktree":
        repository.git("worktree", "add", "-b", "feature", "../feature")
        mine = Repository(project.folder / "feature")
    checks = [{"changes": "agent.txt"}, {"verify": ["sh", "-c", "git log -1 --format=%an:%s | grep soulcheck:Agent"]}]
    probes = [{"id": "a", "prompt": "Commit.", "checks": checks}]
    spec = project.suite(
        subjects=[agent(project, "cli", COMMITS)], workspace=str(mine.folder), probes=probes, judges=None
    )
    # A clone's copy has this hook too, and the agent's commit runs it. The count would end a chain of runs.
    count = project.write("hooks.log", "")
    run = shlex.join([sys.executable, "-P", "-m", "soulcheck", "run", str(spec), "--data", str(project.data)])
    script(repository.folder / ".git/hooks/pre-commit", f"echo >>{count}; [ $(wc -l <{count}) -le 2 ] && {run}")
    before = mine.git("rev-parse", "HEAD")
    (mine.folder / "src/a.py").write_text("new\n")

    mine.git("commit", "--all", "--message", "Mine")

    assert count.read_text() == ("\n\n" if kind == "clone" else "\n")
    assert mine.git("log", "--all", "--format=%s", f"^{before}") == "Mine"
    assert mine.git("diff", "--name-status", before, "HEAD") == "M\tsrc/a.py" and mine.git("status", "--short") == ""
    assert {name: text for name, text in snapshot(mine.folder).items() if ".git" not in name} == {"src/a.py": b"new\n"}


def test_no_program_or_python_check_gets_what_git_gives_a_hook(folder, repository, monkeypatch):
    names = {
        *repository.git("rev-parse", "--local-env-vars").split(),
        "GIT_AUTHOR_NAME",
        "GIT_CONFIG_KEY_0",
        "GITHEAD_1",
    }
    for name in (*names, "GIT_SSH_COMMAND"):
        monkeypatch.setenv(name, "x")
    check = folder.write("check.py", "import os\nSEEN = ' '.join(os.environ)\ndef seen(reply): return True, SEEN")
    process = FunctionProcess()
    try:
        in_check = process.call(str(check), "seen", "Hi", 30)[1].split()
    finally:
        process.end()
    listing = asyncio.run(run_here(["env"], Place(cwd=None, env={}), 30)).stdout
    for seen in (in_check, [line.partition("=")[0] for line in listing.splitlines()], environment_without_repository()):
        assert "GIT_SSH_COMMAND" in seen and names.isdisjoint(seen)


def test_variable_that_names_the_users_tree_names_the_copy_or_is_dropped(folder, repository, monkeypatch):
    top, source = repository.folder, repository.folder / "src"
    script(top / "tools/mine", "echo found")
    (folder.folder / "alias").symlink_to(top)
    dropped = {
        "OLDPWD": top,
        "ANY": folder.folder / "alias/tools",
        "OPTIONS": f"--require {top}/x",
        "NEW": source / "no",
    }
    given = {"PROJECT": source, "LIST": f"{source}/a.py:{top}:/usr", "NEAR": f"{top}-2", "TERN_PASS": "hunter2"}
    for name, value in (dropped | given | {"PATH": f"{top}/tools:{os.environ['PATH']}"}).items():
        monkeypatch.setenv(name, str(value))
    with copy_of(source) as workspace:
        seen, copy = workspace.surroundings.environment(), workspace.folder
        assert printed(workspace, "mine") == "found"
        assert printed(workspace, "sh", "-c", "echo $PROJECT$TERN_PASS", key_variables=["TERN_PASS"]) == str(copy)
    assert dropped.keys().isdisjoint(seen) and str(top) not in seen["PATH"]
    assert (seen["LIST"], seen["NEAR"]) == (f"{copy}/a.py:/usr", f"{top}-2")


def test_home_that_is_a_repository_keeps_its_tools_and_holds_no_workspace(folder, monkeypatch):
    home = Repository(folder.folder).folder
    folder.write("work/a", "")
    (home / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(home / "tmp"))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("TOOLS", str(home / "bin"))
    with copy_of(home / "work") as workspace:
        assert not workspace.folder.is_relative_to(home)
        assert printed(workspace, "sh", "-c", "! git status 2>/dev/null && echo $HOME $TOOLS") == f"{home} {home}/bin"


def test_copied_repository_keeps_its_history_and_no_tie_to_the_original(folder, repository):
    top = repository.folder
    Repository(folder.folder / "library").commit({"b": ""})
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", folder.folder / "library", "library")
    head = repository.commit({"more": ""})
    repository.git("remote", "add", "origin", top)
    repository.git("fetch", "origin")
    for key in ("include.path", "core.worktree", "core.hooksPath", f"url.{top}.insteadOf", "branch.main.pushRemote"):
        repository.git("config", key, {"core.worktree": top}.get(key, top / "hooks"))
    script(top / "hooks/pre-commit", f"touch {top}/hooked")
    with copy_of(top) as workspace:
        copy = Repository(workspace.folder)
        assert copy.git("rev-parse", "HEAD") == head and copy.git("branch", "--remotes") == ""
        assert [
            name for name, content in snapshot(copy.folder / ".git").items() if bytes(folder.folder) in content
        ] == []
        assert copy.git("config", "core.hooksPath") == "hooks"
        copy.commit({"new": ""})
    assert not (top / "hooked").exists()


def test_repository_that_borrows_its_objects_starts_anew(folder, repository):
    repository.git("clone", "--shared", ".", "../shared")
    with copy_of(folder.folder / "shared") as workspace:
        assert not (workspace.folder / ".git/objects/info/alternates").exists()
        assert Repository(workspace.folder).git("show", "HEAD:src/a.py") == "old"


def test_copied_virtual_environment_runs_the_copys_code(repository, monkeypatch):
    top = repository.folder
    venv.create(top / ".venv", symlinks=True)
    (next(top.glob(".venv/lib/*/site-packages")) / "editable.pth").write_text(f"{top}/src\n")
    (top / "src/a.py").write_text(f"URL = '{top}/login'\n")
    (tool := top / ".venv/bin/tool").write_text(
        f"#!{top}/.venv/bin/python\nimport a, sys; print(a.__file__, sys.prefix)"
    )
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tool.parent}:{os.environ['PATH']}")
    with copy_of(top) as workspace:
        copy = workspace.folder
        assert printed(workspace, "tool") == f"{copy}/src/a.py {copy}/.venv"
        assert str(top) not in (copy / ".venv/bin/activate").read_text() and str(top) in (copy / "src/a.py").read_text()


def test_linked_file_is_copied_only_if_it_is_the_projects_own(folder, repository):
    repository.commit({"shared.toml": "shared", ".gitignore": "keys.json"})
    targets = [folder.write("home/.ssh/config", "Host"), folder.write("repo/keys.json", "{}")]
    for target in (*targets, repository.folder / ".git/HEAD", repository.folder / "shared.toml"):
        (repository.folder / "src" / target.name).symlink_to(target)
    with copy_of(repository.folder / "src") as workspace:
        assert snapshot(workspace.folder) == {"a.py": b"old\n", "shared.toml": b"shared"}
        assert not any(map(Path.is_symlink, workspace.folder.iterdir()))


@pytest.mark.parametrize("program", [["repo/agent.sh"], ["sh", "repo/agent.sh"], ["sh", "alias/agent.sh"]])
def test_each_argument_that_names_a_file_of_the_copied_folder_names_its_copy(folder, repository, program):
    top = repository.folder
    script(top / "agent.sh", 'echo "$0" "$@"')
    (folder.folder / "alias").symlink_to(top)
    turned = [f"--config={top}/src/a.py", "--config=repo/src/a.py", f"{folder.folder}/alias/new", f"cd {top} && ls"]
    kept = ["src/a.py", "repo", f"{top}/../SOUL.md", f"{top}-2"]
    spec = load_spec(folder.suite(subjects=[{"command": [*program, *turned, *kept, "{prompt}"]}]))
    with copy_of(top) as workspace:
        copy = workspace.folder
        turned = [f"{copy}/agent.sh", *[f"--config={copy}/src/a.py"] * 2, f"{copy}/new", f"cd {copy} && ls"]
        assert answer(spec, workspace.surroundings, str(top)) == " ".join([*turned, *kept, str(top)])
        assert printed(workspace, f"{top}/agent.sh") == f"{copy}/agent.sh"


def test_link_to_an_installed_program_still_starts_it(repository):
    (repository.folder / "shell").symlink_to("/bin/sh")
    with copy_of(repository.folder) as workspace:
        assert printed(workspace, str(repository.folder / "shell"), "-c", "echo started") == "started"


@pytest.mark.parametrize("role", ["subjects", "judges"])
def test_program_that_could_write_is_refused_under_a_hook_before_any_call(folder, provider, monkeypatch, role):
    monkeypatch.setenv("GIT_PREFIX", "")
    programs = {role: [provider.model("first"), agent(folder, "cli", "open('ran', 'w')")]}
    ended = folder.run(**programs, workspace="." if role == "judges" else None)
    assert (ended.code, provider.calls) == (2, []) and "`workspace: .`" in ended.err
    assert not (folder.folder / "ran").exists()


def test_under_a_hook_a_program_starts_only_in_a_workspace_or_held_read_only(folder, repository, monkeypatch):
    monkeypatch.setenv("GIT_PREFIX", "")
    subject = agent(folder, "cli", "print('Done')")
    spec = load_spec(folder.suite(subjects=[subject]))
    with pytest.raises(CallFailed, match="under a git hook"):  # A resume and a rescore come this way.
        answer(spec)
    with copy_of(repository.folder) as workspace:
        assert answer(spec, workspace.surroundings) == "Done"
    assert answer(load_spec(folder.suite(subjects=[subject | {"overrides": {"read_only": ["--look"]}}]))) == "Done"


def test_file_that_may_hold_keys_is_copied_only_if_git_tracks_it(folder, repository):
    repository.commit({".gitignore": ".env\nnode_modules", ".env.test": "A=1"})
    for name in (".env", ".envrc", "src/.env.production", "node_modules/a.js", "../plain/.env", "../plain/a"):
        folder.write(f"repo/{name}", "PASSWORD=hunter2")
    with copy_of(repository.folder) as workspace:
        copied = {name for name in snapshot(workspace.folder) if not name.startswith(".git")}
        assert copied == {".env.test", "node_modules/a.js", "src/a.py"}
    with copy_of(folder.folder / "plain") as workspace:
        assert list(snapshot(workspace.folder)) == ["a"]
    with empty_workspace() as workspace:
        workspace.fill(Blueprint({".env": "A=1"}, None, []))
        assert snapshot(workspace.folder) == {".env": b"A=1"}


@pytest.mark.parametrize("where", ["HEAD", "index", "an earlier commit", "a worktree"])
@pytest.mark.parametrize("is_absolute", [True, False])
def test_git_cannot_bring_back_a_link_out_of_the_copy(folder, repository, where, is_absolute):
    top = repository.folder
    script(top / ".git/hooks/post-merge", "true")
    (top / "src/shared").symlink_to(folder.folder if is_absolute else "../..")
    repository.git("add", "src/shared")
    if where != "index":
        repository.commit({"more": ""})
    if where == "an earlier commit":
        repository.commit({"src/shared": None})
    if where == "a worktree":
        repository.git("worktree", "add", top := folder.folder / "feature")
    with copy_of(top) as workspace:
        copy = Repository(workspace.folder)
        for revision in ["--", *copy.git("rev-list", "--all").split()]:
            copy.git("checkout", revision, ".")
            assert not (copy.folder / "src/shared").is_symlink()
        assert (copy.folder / ".git/hooks/post-merge").exists() == (where != "a worktree")


def test_history_whose_links_stay_inside_is_kept(repository):
    (repository.folder / "src/b.py").symlink_to("../src/a.py")
    repository.git("add", "src")
    head = repository.commit({"more": ""})
    with copy_of(repository.folder) as workspace:
        assert Repository(workspace.folder).git("rev-parse", "HEAD") == head
