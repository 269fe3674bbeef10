"""What a release offers to programs, read from whichever soulcheck is installed.

A promise covers only what the release's docs show. To pin a release, run this with that release's Python:
`python -m tests.release.surface COMMIT`. A pinned file is never written again.
"""

import dataclasses
import inspect
import io
import json
import os
import re
import shutil
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from pkgutil import resolve_name

import typer

import soulcheck
from soulcheck.cli.app import build_app
from soulcheck.cli.main import main
from tests.release.pins import write_pin
from tests.repository import Repository

HERE = Path(__file__).absolute().parent
FLOWS = ("run", "resume", "rescore", "admit", "bisect")
OWN_WORDS = ("run_id", "kind", "arm", "axis", "status", "gate", "change", "verdict", "regressed", "excluded")
"""The published keys whose text is a verdict or another word of soulcheck's, and never a name from a spec."""

CALLED = {
    "soulcheck.checks:Outcome": "passed detail",
    "soulcheck.checks:BaseCheck.inspect": "self reply",
    "soulcheck.checks:BaseCheck.apply": "self transcript",
    "soulcheck.registry:Kind": "* name spec plan result table views presentation events fit_for_baseline "
    "public_fields receipts",
    "soulcheck.results:Result": "* subject arm cut_off cause failures",
    "soulcheck.records:Item": "* item turns version",
    "soulcheck.records:Slot": "subject variant item repeat",
    "soulcheck.kinds.plan:Conclusion.of": "results",
    "soulcheck.kinds.plan:Conversation": "* subject slot system driver",
    "soulcheck.kinds.plan:Script": "prompts",
    "soulcheck.kinds.plan:Unit.of": "conversation",
    "soulcheck.kinds.plan:Plan.items": "self",
    "soulcheck.kinds.plan:Plan.units": "self",
    "soulcheck.kinds.plan:Plan.stages": "self evidence past",
    "soulcheck.kinds.plan:Plan.checks": "self unit evidence",
    "soulcheck.kinds.plan:Plan.questions": "self unit evidence",
    "soulcheck.kinds.plan:Plan.gate": "self evidence",
    "soulcheck.kinds.plan:Plan.conclude": "self evidence gates past",
    "soulcheck.store.evidence:Evidence.reply": "self slot",
    "soulcheck.store.evidence:Evidence.missing_cause": "self subjects items",
}
"""What docs/extending.md calls or overrides, with the parameters that it shows. Those after `*` are given by name."""
NAMED = {
    "soulcheck.checks:BaseCheck": "key",
    "soulcheck.records:Transcript": "",
    "soulcheck.kinds.plan:Unit": "slot",
    "soulcheck.spec.base:Spec": "repeats subjects",
    "soulcheck.spec.targets:Subject": "name arm",
    "soulcheck.report.presentation:Presentation": "",
}
"""The classes that docs/extending.md names or is handed, with the fields that it uses."""


def output(*arguments):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as out, redirect_stderr(io.StringIO()):
        main([str(argument) for argument in arguments])
    return json.loads(out.buffer.getvalue())


def commands():
    """Each command's arguments in order, and its options by every spelling."""
    found = {}
    for name, command in typer.main.get_command(build_app()).commands.items():
        found[name] = {}
        for place, each in enumerate(command.params):
            shape = {"required": each.required, "default": str(each.default), "repeatable": each.multiple}
            names = each.opts if each.param_type_name == "option" else [f"argument {place + 1}"]
            found[name] |= dict.fromkeys(names, shape)
    return found


def spec_keys():
    """For each kind, every path of keys in the schema that `init` writes, with its default and its choices."""
    with tempfile.TemporaryDirectory() as folder:
        output("init", "--dir", folder, "--json")
        schema = json.loads(Path(folder, "soulcheck.schema.json").read_text())

    def walk(node, path):
        node = schema["$defs"][node["$ref"].split("/")[-1]] | node if "$ref" in node else node
        if isinstance(node.get("default"), str | int | float):
            yield f"{path} = {node['default']}"
        yield from (f"{path}: {choice}" for choice in node.get("enum", ()))
        for inner in [*node.get("anyOf", ()), *([node["items"]] if node.get("items") else ())]:
            yield from walk(inner, path)
        for key, inner in node.get("properties", {}).items():
            yield f"{path}.{key}"
            yield from walk(inner, f"{path}.{key}")

    rules = {rule["if"]["properties"]["kind"]["const"]: rule["then"] for rule in schema["allOf"]}
    return {kind: dict.fromkeys(walk(rule, ""), True) for kind, rule in rules.items()}


def python_api():
    """Each name of the package, and for a function the place and default of each parameter."""

    def parameters(function):
        listed = enumerate(inspect.signature(function).parameters.values())
        return {p.name: [None if p.kind is p.KEYWORD_ONLY else place, repr(p.default)] for place, p in listed}

    things = {name: getattr(soulcheck, name) for name in soulcheck.__all__}
    return {name: parameters(thing) if inspect.isfunction(thing) else {} for name, thing in things.items()}


def result_fields():
    """For each kind, the attributes of a stored `Summary` and of all that it holds, whatever their classes."""

    def attributes(values):
        values = [each for value in values for each in (value if isinstance(value, tuple) else [value])]
        records = [value for value in values if dataclasses.is_dataclass(value)]
        names = [field.name for record in records[:1] for field in dataclasses.fields(record)]
        names += ["exit_code"] if records and isinstance(records[0], soulcheck.Summary) else []
        return {name: attributes([getattr(each, name) for each in records]) for name in names}

    def read():
        kinds = output(
            "sql",
            "select kind, list(run_id) as ids from runs where status in ('passed', 'failed') group by 1",
            "--json",
        )
        return {each["kind"]: attributes(map(soulcheck.summary, each["ids"])) for each in kinds}

    return _on_a_store("c3945af", read)


def extension_points():
    """Whether each call that docs/extending.md shows can be made, and each field that it uses is there."""

    def takes(thing, shown):
        by_place, _, by_name = shown.partition("*")
        try:
            bound = inspect.signature(thing).bind(*by_place.split(), **{name: name for name in by_name.split()})
        except TypeError:
            return False
        return all(name == given for name, given in bound.arguments.items())

    def has(thing, shown):
        return set(shown.split()) <= {name for each in thing.__mro__ for name in inspect.get_annotations(each)}

    calls = {f"{name}({shown})": takes(resolve_name(name), shown) for name, shown in CALLED.items()}
    return calls | {f"{name} has {shown}": has(resolve_name(name), shown) for name, shown in NAMED.items()}


def flows():
    found = {}
    for name in FLOWS:
        flow = resolve_name(f"soulcheck.flows.{name}:{name}")
        properties = flow.parameters.model_dump()["properties"]
        found[flow.name] = {key: repr(value.get("default", "required")) for key, value in properties.items()}
    return found


def _on_a_store(store, read):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(HERE.parent / "store" / store / "tables", "data/tables")
        return read()


def published_figures():
    """The numbers and verdicts that `publish` gives for the oldest store. Names and free text may be withheld."""

    def figures(value):
        if isinstance(value, list):
            return [figures(each) for each in value]
        if not isinstance(value, dict):
            return value
        return {key: figures(inner) for key, inner in value.items() if key in OWN_WORDS or has_figures(inner)}

    def has_figures(value):
        return any(map(has_figures, value)) if isinstance(value, list) else isinstance(value, dict | int | float)

    def read():
        output("publish", "--out", "public", "--json")
        files = [
            Path("public/index.json"),
            *Path("public").glob("runs/*.json"),
            *Path("public").glob("matrices/*.json"),
        ]
        return {str(path): figures(json.loads(path.read_text())) for path in files}

    return _on_a_store("format-1", read)


def json_keys():
    """The keys that the other commands print."""
    shipped = HERE.parents[1] / "specs"
    calls = [
        ["init"],
        ["check", "suite.yaml"],
        ["sections", "SOUL.md"],
        ["audit", "SOUL.md", "--model", "openai/m", "--judges", "openai/j", "--dry-run"],
        ["runs"],
        ["show", "latest", "--probe", "who"],
        ["baseline", "latest"],
        ["report", "--out", "report"],
        ["publish", "--out", "public"],
        ["scan", "report", "--term", "Tern"],
        ["compact"],
        ["bootstrap", "--harness", "codex", "--vault", shipped / "vault"],
        ["read", "soul://", "--vault", shipped / "vault"],
        ["hook", "claude-code"],
        ["resume", "no-such-run"],
    ]

    def keys(value):
        if isinstance(value, list):
            return keys(value[0]) if value else {}
        return {key: keys(inner) for key, inner in value.items()} if isinstance(value, dict) else {}

    return _on_a_store("format-1", lambda: {call[0]: keys(output(*call, "--json")) for call in calls})


PARTS = (commands, spec_keys, python_api, result_fields, extension_points, flows, json_keys, published_figures)


def words_in_docs(commit):
    """The words that a commit's manual sets as code."""
    git = Repository(HERE.parents[1]).git
    pages = [
        page for page in git("ls-tree", "--name-only", commit, "README.md", "docs/").split() if page.endswith(".md")
    ]
    manual = "\n".join(git("show", f"{commit}:{page}") for page in pages if page != "docs/architecture.md")
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", manual, re.S))
    return {*re.findall(r"\w+", code), *re.findall(r"--?\w[\w-]*", code)}


def documented(part, words):
    """A part without the options, keys and fields that the docs do not name."""

    def named(keys):
        return {key: named(inner) for key, inner in keys.items() if key in words}

    def is_shown(key):
        if part is spec_keys:
            return words.issuperset(re.match(r"[\w.]+", key)[0].split(".")[1:])
        if part is flows and key == "partial":  # The docs name a result's field of this name, and not the parameter.
            return False
        return key in words or key.startswith("argument ")

    if part in (result_fields, json_keys):
        return {name: named(keys) for name, keys in part().items()}
    if part in (commands, spec_keys, python_api, flows):
        return {name: {key: keys[key] for key in keys if is_shown(key)} for name, keys in part().items()}
    return part()


if __name__ == "__main__":
    os.environ["DO_NOT_TRACK"] = "1"
    words = words_in_docs(sys.argv[1])
    write_pin(HERE / f"{sys.argv[1]}.json.gz", {part.__name__: documented(part, words) for part in PARTS})
