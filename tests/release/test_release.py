"""All that a pinned release offered is still offered. A later version may only add to it."""

import gzip
import json

import pytest

from tests.release import surface

RELEASES = [surface.HERE / "18da58c.json.gz"]

# The fixture's specs are not marked public, so a publication numbers these names and withholds these texts.
NUMBERED = {
    "spec",
    "subject",
    "over",
    "judge",
    "name",
    "model",
    "harness",
    "item",
    "family",
    "variant",
    "failed_checks",
}
WITHHELD = {"turns", "rubric", "values", "reason", "note", "model_version"}


def without_texts(value, key=None):
    """A published file with every number, verdict and null, and with a blank for each text that is withheld."""
    if isinstance(value, dict):
        # A check's `turns` is "last" or "every", and stays.
        return {key: inner if inner in ("last", "every") else without_texts(inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [without_texts(inner, key) for inner in value]
    return "" if isinstance(value, str) and key in NUMBERED | WITHHELD else value


def as_released(now, then):
    """`now` without the keys that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_released(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_released(*pair) for pair in zip(now, then, strict=True)]
    return round(now, 9) if isinstance(now, float) else now


def in_one_order(rows, released_rows):
    """A view's rows come in no order. Each is cut down to what any released row holds, and they are sorted."""

    def merged(values):
        if mappings := [value for value in values if isinstance(value, dict)]:
            return {key: merged([each[key] for each in mappings]) for key in mappings[0]}
        inner = [element for value in values if isinstance(value, list) for element in value]
        return [merged(inner)] if inner else None

    def cut(value, shape):
        if isinstance(value, list):
            return [cut(element, shape[0] if shape else None) for element in value]
        if isinstance(value, dict) and shape:
            return {key: cut(value[key], inner) for key, inner in shape.items()}
        return as_released(value, None)

    shape = merged(released_rows)
    return sorted((cut(row, shape) for row in rows), key=json.dumps)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name.split(".")[0])
@pytest.mark.parametrize("part", surface.PARTS, ids=lambda part: part.__name__)
def test_release_is_still_offered(release, part, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    then, now = json.loads(gzip.decompress(release.read_bytes()))[part.__name__], json.loads(json.dumps(part()))
    assert then
    for name, released in then.items():
        if name.startswith("public/"):
            now[name], released = without_texts(now[name]), without_texts(released)
        if part is surface.views:
            assert in_one_order(now[name], released) == in_one_order(released, released), name
        else:
            assert as_released(now[name], released) == as_released(released, released), name
