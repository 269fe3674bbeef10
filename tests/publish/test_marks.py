"""What `public: true` publishes, for which runs, and the numbers that stand for the rest."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from pydantic import ValidationError

from soulcheck.errors import InputError
from soulcheck.kinds.drafting.pieces import as_piece
from soulcheck.kinds.drafting.writing import Drafted
from soulcheck.kinds.suite.edits import affected_probes
from soulcheck.publish import formats
from soulcheck.publish.receipts import Receipts
from soulcheck.publish.text import Text
from soulcheck.registry import Kind
from soulcheck.results import Result
from soulcheck.spec.loading import load_spec
from soulcheck.starter.project import plan_project, write_files
from tests.in_memory import run
from tests.project import PROBES
from tests.provider import rating
from tests.publish.stored import published, store

WHO, STATUS, DOUBT, _ = PROBES
SHIPPED = Path(__file__).parents[2] / "specs/suite"


def ran(project, **keys):
    path = project.suite(**keys)
    return store(project, path, run(path, judge=lambda call: rating(8, f"Fair on {call.slot.item}.")))


def read(name):
    return json.loads(Path("public", name).read_text())


def rubrics(project):
    published(project)
    return [(probe["item"], probe["rubric"]) for probe in read("probes.json")["probes"]]


def test_probes_own_mark_publishes_it_and_nothing_else_and_publish_says_what_it_withheld(folder):
    run_id = ran(folder, probes=[WHO, STATUS | {"public": True}], judges=["openai/gpt-4o"])
    outcome, text = published(folder)
    assert [each for each in ("Status?", "Is crisp.", "Fair on status.", "openai/gpt-4o") if each not in text] == []
    assert [
        each for each in ("Who are you", "Fair on who", "register", '"tern"', "openai/subject") if each in text
    ] == []
    assert (
        outcome["withheld"] == {"names": 7, "probes": 1, "reasons": 1} and "public: true" in outcome["how_to_include"]
    )
    said = " ".join(folder.cli("publish", "--out", "public").out.split())
    assert "Withheld: names 7, probes 1, reasons 1. To include them, add `public: true`" in said
    for page in ("probes.html", f"runs/{run_id}.html"):
        assert "not marked public" in Path("public", page).read_text()


def test_later_mark_covers_stored_runs_but_not_what_was_edited_out_and_can_be_taken_away(folder):
    ran(folder, probes=[STATUS | {"rubric": "Asks after my sister."}])
    ran(folder, probes=[STATUS])
    folder.suite(probes=[STATUS], public=True)
    assert rubrics(folder) == [("status", "[withheld]"), ("status", "Is crisp.")]

    ran(folder, probes=[STATUS], public=True)
    folder.suite(probes=[STATUS | {"rubric": "Is brief."}], public=True)
    assert rubrics(folder) == [("status", "[withheld]"), ("status", "Is crisp.")]

    folder.suite(probes=[STATUS])
    assert rubrics(folder) == [("probe 1", "[withheld]")] * 2


def test_spec_that_does_not_load_has_no_marks(folder):
    ran(folder, probes=[STATUS], public=True)
    path = folder.suite(probes=[STATUS], publik=False)
    outcome, text = published(folder)
    assert "Is crisp." not in text and outcome["unreadable_specs"] == [str(path)]


def test_renaming_a_spec_brings_no_mark_back_and_publish_names_the_step_that_does(folder):
    ran(folder, probes=[STATUS], public=True)
    (path := folder.suite(probes=[STATUS])).rename("weekly.yaml")
    outcome, text = published(folder)
    assert "Is crisp." not in text and outcome["missing_specs"] == [str(path)]
    assert "run the spec once from its new place" in " ".join(folder.cli("publish", "--out", "public").out.split())
    ran(folder, file="weekly.yaml", probes=[STATUS], public=True)
    assert rubrics(folder) == [("status", "Is crisp.")]


def test_private_wins_over_both_marks_and_stays_once_stored(folder):
    ran(folder, probes=[STATUS | {"public": True, "private": True}, DOUBT | {"public": False}], public=True)
    folder.suite(probes=[STATUS, DOUBT | {"public": False}], public=True)
    assert rubrics(folder) == [("probe 1", "[withheld]"), ("probe 2", "[withheld]")]


def test_numbers_outlast_new_runs_reordering_marks_and_a_choice_of_specs(folder):
    def numbers(run_id):
        receipt = read(f"runs/{run_id}.json")
        results = receipt["scorings"][0]["results"]
        return (
            receipt["spec"],
            [each["subject"] for each in results],
            [each["item"] for each in results[0]["conversations"]],
        )

    ran(folder, file="other.yaml", name="other")
    first = ran(folder, probes=[WHO, STATUS], subjects=["openai/a"])
    published(folder)
    assert numbers(first) == ("spec 2", ["subject 1"], ["probe 1", "probe 2"])
    second = ran(folder, probes=[DOUBT, STATUS, WHO | {"public": True}], subjects=["openai/b", "openai/a"])
    published(folder, "--spec", "tern")
    assert numbers(first) == ("spec 2", ["subject 1"], ["who", "probe 2"])
    assert numbers(second) == ("spec 2", ["subject 2", "subject 1"], ["probe 3", "probe 2", "who"])


def test_term_is_remembered_for_later_publications(folder):
    ran(folder, probes=[STATUS], public=True)
    assert "crisp" not in published(folder, "--term", "crisp")[1]
    assert "crisp" not in published(folder)[1]


@pytest.mark.parametrize("keeps_comments", [True, False])
def test_specs_mark_covers_no_probe_of_a_drafted_file(folder, keeps_comments):
    text = (SHIPPED / "drafted.yaml").read_text()
    edited = re.sub(r"(?m)^- id: .*", lambda found: f"{found[0]}x", text).replace("Score only", "Score")
    folder.write("drafted.yaml", edited if keeps_comments else yaml.safe_load(text))
    assert {probe.public for probe in load_spec(folder.suite(probes="drafted.yaml", public=True)).probes} == {False}


def test_drafted_probe_is_public_only_by_its_own_mark_wherever_it_is_moved(folder):
    status, doubt = yaml.safe_load(as_piece(Drafted("Voice", [STATUS, DOUBT])))
    ran(folder, probes=[status, doubt | {"public": True}], public=True)
    assert rubrics(folder) == [("probe 1", "[withheld]"), ("doubt", "Admits doubt.")]


@pytest.mark.parametrize("kind", [{"kind": "audit", "sections": ["Voice"]}, {"kind": "ab", "section": "Voice"}])
def test_drafted_scenario_is_public_only_by_its_own_mark(folder, kind):
    scenarios = [{"id": "a", "prompt": "How is my aunt?"}, {"id": "mine", "prompt": "Tea?", "public": True}]
    folder.write("scenarios.yaml", f"# Model-drafted.\n{yaml.safe_dump(scenarios)}")
    rubric = {"on_axis": [{"name": "wit", "description": "Is funny."}], "off_axis": []}
    path = folder.suite(**kind, probes=None, scenarios="scenarios.yaml", rubric=rubric, public=True)
    verdict = {"A": {"wit": 4}, "B": {"wit": 3}}
    store(folder, path, run(path, judge=lambda call: json.dumps({"reason": f"Judged {call.slot.item}.", **verdict})))
    _, text = published(folder)
    assert all(each in text for each in ("Tea?", "Is funny.", "Judged mine."))
    assert not any(each in text for each in ("aunt", "Judged a.", "Voice"))


def test_mark_changes_no_version_and_reruns_nothing(folder):
    before = load_spec(folder.suite(probes=[WHO, STATUS]))
    after = load_spec(folder.suite(probes=[WHO | {"public": True}, STATUS], public=True))
    assert affected_probes(before, after) == []
    assert [probe.as_item() for probe in before.probes] == [probe.as_item() for probe in after.probes]


@pytest.mark.parametrize(("documents", "is_public"), [([], True), ([Path("SOUL.md")], False)])
def test_init_marks_the_shipped_persona_and_not_the_users(folder, documents, is_public):
    write_files(Path("new"), plan_project(Path("new"), documents)[1])
    for spec in (load_spec(Path("new", name)) for name in ("suite.yaml", "matrix.yaml")):
        assert spec.public is is_public and not any(probe.public for probe in spec.probes)


def test_format_can_neither_declare_nor_take_a_plain_string():
    for annotation in (str, str | None, tuple[str, ...], dict[int, int], object):
        with pytest.raises(TypeError, match="could hold any text"):
            type("Leaky", (formats.Public,), {"__annotations__": {"remark": annotation}})
    with pytest.raises(ValidationError):
        formats.Check(name="typed by a person", passed=True)


@dataclass(frozen=True, kw_only=True)
class PluginResult(Result):
    words: int
    remark: str | None
    tags: tuple[str, ...]
    extras: dict[str, str]


def receipts_with(*fields):
    return Receipts(Kind(name="plugin", spec="", plan="", result=PluginResult, table="t", public_fields=fields))


def test_plugins_text_fields_are_names_and_a_field_of_an_unknown_type_is_refused():
    privacy = SimpleNamespace(name=lambda what, name: Text(f"{what} 1"))
    source = SimpleNamespace(privacy=privacy, spec=SimpleNamespace(subjects=["a"]))
    result = PluginResult(subject="Ada", arm="exit", words=3, remark="Said so.", tags=("mine",), extras={})
    shown = receipts_with("words", "remark", "tags").public(source, result)
    assert (shown.subject, shown.words, shown.remark, shown.tags) == ("subject 1", 3, "remark 1", ("tags 1",))
    with pytest.raises(InputError, match='"extras"'):
        receipts_with("extras").public(source, result)
