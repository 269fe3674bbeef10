"""Loads and validates a spec, from a file or a stored copy."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from soulcheck.errors import InputError, suggest
from soulcheck.files import Map, Node, Seq, read_data
from soulcheck.files.warnings import collecting_warnings
from soulcheck.registry import installed_kinds, kind_named
from soulcheck.spec.base import Spec
from soulcheck.spec.fields import Invalid, Model

MOST_PROBLEMS = 10

M = TypeVar("M", bound=Model)

_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "text (put it in quotes)",
    "list": "a list",
    "tuple": "a list",
    "dict": "a mapping of keys to values",
    "model": "a mapping of keys to values",
}


def spec_class(kind: str) -> type[Spec]:
    spec: type[Spec] = kind_named(kind).load("spec")
    return spec


def load_spec(path: Path) -> Spec:
    """Read a spec and every file that it names. Raises InputError, listing the problems."""
    with collecting_warnings() as warnings:
        spec = _validated(read_data(path), path)
    return spec.model_copy(update={"file_warnings": (*warnings, *spec.file_warnings)})


def _validated(document: Node, path: Path) -> Spec:
    if not isinstance(document, Map):
        raise InputError("a spec is a mapping that starts with a line such as `kind: suite`", file=path, line=1)
    kind = document.get("kind")
    if not isinstance(kind, str) or kind not in installed_kinds():
        problem = "is missing" if kind is None else f'"{kind}" is not a kind of spec'
        line = document.lines.get("kind", document.line)
        remedy = suggest(str(kind or ""), installed_kinds())
        raise InputError(f"{problem}; {remedy}", file=path, line=line, field="kind")
    included: dict[str, Any] = {}
    try:
        context = {"base": path.parent, "file": path, "included": included}
        unused = [key for key in spec_class(kind).unused_keys if document.get(key)]
        keys = {"name": path.stem, **{key: document[key] for key in document if key not in unused}, "ignored": unused}
        return spec_class(kind).model_validate(keys, context=context)
    except ValidationError as invalid:
        problems = list(dict.fromkeys(_explain(error, document, included) for error in invalid.errors()[:100]))
        more = ["… and more; fix these first"] if len(problems) > MOST_PROBLEMS else []
        raise InputError("\n".join(problems[:MOST_PROBLEMS] + more)) from None


def stored_spec(text: str) -> Spec:
    """The spec that `Spec.model_dump_json` wrote. It reads no file."""
    fields = json.loads(text)
    try:
        return spec_class(fields["kind"]).model_validate(fields)
    except ValidationError as invalid:
        problem = invalid.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(
            f'a stored run of "{fields["name"]}" needs a plugin that is not installed: {problem}'
        ) from None


def from_options(model: type[M], options: Mapping[str, object]) -> M:
    """Validate what came from the command line. None stands for an option that was not given."""
    given = {key: value for key, value in options.items() if value is not None}
    included: dict[str, Any] = {}
    try:
        return model.model_validate(given, context={"base": Path.cwd(), "included": included})
    except ValidationError as invalid:
        error = invalid.errors()[0]
        if len(error["loc"]) > 1 and (file := included.get(str(given.get(str(error["loc"][0]))))):
            raise InputError(_explain({**error, "loc": error["loc"][1:]}, file, included)) from None
        flag = "--" + str(error["loc"][0]).replace("_", "-") if error["loc"] else ""
        raise InputError(str(error.get("ctx", {}).get("error") or _problem(error)), field=flag) from None


def error_at(path: Path, field: Sequence[str | int], problem: str) -> InputError:
    """An error about a field of a spec that did load, such as a key that is not set."""
    with collecting_warnings():
        document = read_data(path)
    assert isinstance(document, Map), "it has loaded as a spec"
    return _located(problem, field, document, {})


def _explain(error: ErrorDetails, document: Map, included: Mapping[str, Any]) -> str:
    cause = error.get("ctx", {}).get("error")
    path = (*(step for step in error["loc"] if step != "[key]"), *(cause.path if isinstance(cause, Invalid) else ()))
    return str(_located(str(cause) if cause else _problem(error), path, document, included))


def _located(problem: str, path: Sequence[str | int], document: Map, included: Mapping[str, Any]) -> InputError:
    file, line = _place(path, document, included)
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")
    return InputError(problem, file=file, line=line, field=field)


def _place(path: Sequence[str | int], document: Map, included: Mapping[str, Any]) -> tuple[Path, int]:
    """Follow a field's path as far as the user's files go, into the files that the spec names too."""
    node: Any = document
    file, line = document.file, document.line
    for step in path:
        if isinstance(node, str):
            node = included.get(node)
        in_map = isinstance(node, Map) and step in node
        if not in_map and not (isinstance(node, Seq) and isinstance(step, int) and step < len(node)):
            break
        file, line, node = node.file, node.lines[step], node[step]
    return file, line


def _problem(error: ErrorDetails) -> str:
    kind, given = error["type"], error["input"]
    shown = f'"{given[:80]}"' if isinstance(given, str) else "a list" if isinstance(given, list) else "a mapping"
    if kind == "missing":
        return "is missing; add it"
    if kind == "too_short":
        return f"needs at least {error['ctx']['min_length']} entries".replace("1 entries", "one entry")
    if kind == "literal_error":
        choices = [choice.strip(" '") for choice in error["ctx"]["expected"].replace(" or ", ", ").split(", ")]
        return f"{shown} is not a valid {error['loc'][-1]}; {suggest(str(given), choices)}"
    if expected := _EXPECTED.get(kind.partition("_")[0]) if kind != "string_too_long" else None:
        return f"found {shown}; write {expected}"
    return f"found {shown}; {error['msg'].replace('Input', 'it', 1)}"
