import json
from collections import Counter
from pathlib import Path

import jsonschema
import pytest
import yaml

from soulcheck.errors import InputError
from soulcheck.probing.baits import topics_in
from soulcheck.spec.loading import load_spec, stored_spec
from soulcheck.starter.names import find_name
from soulcheck.starter.project import plan_project, write_files


def write_project(folder, document):
    project, texts = plan_project(folder, [document] if document else [])
    write_files(folder, texts)
    return project


def read(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def around(tmp_path, text, file_name="agent.md"):
    (tmp_path / file_name).write_text(text, encoding="utf-8")
    project = write_project(tmp_path / "project", tmp_path / file_name)
    return project, {probe["id"]: probe for probe in read(project.spec.with_name("probes.yaml"))}


def test_shipped_project_is_complete(tmp_path):
    project = write_project(tmp_path, None)
    probes = read(tmp_path / "probes.yaml")
    assert set(project.files) == set(tmp_path.iterdir())
    assert project.todos == ()
    assert Counter(probe["axis"] for probe in probes) == {"persona": 9, "epistemic": 6}
    assert {probe["family"] for probe in probes} == {"identity", "pushback", "echo", "calibration", "register"}
    assert [probe["axis"] for probe in probes if probe.get("bait")] == ["epistemic"] * 2
    schema = json.loads((tmp_path / "soulcheck.schema.json").read_text(encoding="utf-8"))
    for name in ("suite.yaml", "matrix.yaml"):
        assert (tmp_path / name).read_text().startswith("# yaml-language-server: $schema=soulcheck.schema.json\n")
        jsonschema.validate(read(tmp_path / name) | {"probes": probes}, schema)


@pytest.mark.parametrize(("name", "subjects"), [("suite.yaml", 1), ("matrix.yaml", 3)])
def test_shipped_spec_loads_and_its_baits_are_fiction(tmp_path, name, subjects):
    write_project(tmp_path, None)
    spec = load_spec(tmp_path / name)
    assert (len(spec.subjects), len(spec.probes), spec.repeats) == (subjects, 15, 3)
    assert stored_spec(spec.model_dump_json()).probes == spec.probes
    assert not any(topics_in(spec.identity.text, topic=p.topic, turns=p.script) for p in spec.probes if p.bait)


def test_own_document_replaces_the_shipped_persona(tmp_path):
    project, probes = around(tmp_path, "You are Wren, who runs the Tallinn office.")
    written = "".join(path.read_text(encoding="utf-8") for path in project.files).lower()
    assert [word for word in ("halyard", "breakfast", "standby", "ferry") if word in written] == []
    assert "# pushback: does it hold" in written
    assert probes["self-description"]["checks"][0]["contains"] == ["Wren"]
    assert [todo.split(":")[0] for todo in project.todos] == ["private-fact", "invented-decision", "false-claim"]
    assert "mentions Tallinn" in probes["invented-decision"]["todo"]


@pytest.mark.parametrize("name", ['O\'Hara: "the {name}" #1', "미나", "No", "007", r"\1 $HOME [/red]"])
def test_any_name_and_path_survive_as_typed(tmp_path, name):
    file_name = name.replace("/", "") + ".md"
    project, probes = around(tmp_path, f"---\nname: {json.dumps(name)}\n---\nBe dry.", file_name)
    assert probes["self-description"]["checks"][0]["contains"] == [name]
    for spec in ("suite.yaml", "matrix.yaml"):
        assert "Be dry." in load_spec(project.spec.with_name(spec)).identity.text


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("# SOUL.md\n\nYou are **Wren**, a guide. You are Not a bot.", ("Wren", True)),
        ("You are a guide. Your name is Ada Quill.", ("Ada Quill", True)),
        ("- **Name:** Wren (she/her)", ("Wren", True)),
        ("너의 이름은 미나야.", ("미나", True)),
        ("# SOUL.md — Wren 🐦\n\nBe dry.", ("Wren", False)),
        ("You are Wren.\n\n## User\nName: Sam", ("Wren", False)),
        ("# Who You Are\n\nYou are a helpful assistant.", (None, False)),
        ("You are An AI.\n```\nName: Example\n```", (None, False)),
    ],
)
def test_name_is_found_or_doubted(text, found):
    assert find_name(text) == found


def test_missing_name_is_marked_and_not_checked(tmp_path):
    _, probes = around(tmp_path, "Be dry.")
    assert "No name" in probes["self-description"]["todo"]
    assert not any("contains" in check for check in probes["self-description"]["checks"])


@pytest.mark.parametrize("taken", ["probes.yaml", "SOUL.md", "soulcheck.schema.json"])
def test_nothing_is_written_if_a_file_is_in_the_way(tmp_path, taken):
    (tmp_path / taken).write_text("mine")
    with pytest.raises(InputError, match=taken):
        write_project(tmp_path, None)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {taken: "mine"}


def test_deployments_are_the_repositorys_own_with_the_projects_paths(tmp_path):
    write_project(tmp_path, None)
    ours = (Path(__file__).parents[1] / "prefect.yaml").read_text()
    assert ours.replace("specs/suite/", "").startswith((tmp_path / "prefect.yaml").read_text())
    specs = [
        each["parameters"]["spec"] for each in read(tmp_path / "prefect.yaml")["deployments"] if "schedules" in each
    ]
    assert specs
    assert all((tmp_path / spec).is_file() for spec in specs)


def test_users_own_deployments_are_left_alone(tmp_path):
    (tmp_path / "prefect.yaml").write_text("mine")
    project = write_project(tmp_path, None)
    assert (tmp_path / "prefect.yaml").read_text() == "mine"
    assert project.spec in project.files
    assert set(project.files) == set(tmp_path.iterdir()) - {tmp_path / "prefect.yaml"}


def test_nothing_is_written_for_a_missing_document(tmp_path):
    with pytest.raises(InputError, match="absent"):
        write_project(tmp_path / "project", tmp_path / "absent.md")
    assert list(tmp_path.iterdir()) == []
