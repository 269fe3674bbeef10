import subprocess
import sys
from pathlib import Path

import pytest

from soulcheck.errors import InputError
from soulcheck.files import Plain, parse_yaml, read_data, typed
from soulcheck.limits import NESTING

FILE = Path("suite.yaml")


def test_values_stay_as_typed():
    data = parse_yaml("id: no\nv: 1.10\ncontains: [on, 007]\nempty:\nquoted: 'null'\nt: '{{x} {# $HOME %s'", FILE)
    assert list(data.values()) == ["no", "1.10", ["on", "007"], "", "null", "{{x} {# $HOME %s"]
    assert data["empty"].is_null
    assert not isinstance(data["quoted"], Plain)


def test_typed_follows_the_core_schema():
    data = parse_yaml("a: [no, true, ~, 007, 0x1f, 1e3, .inf, '1', !!str 2, 1_000]", FILE)
    assert repr(typed(data)) == repr({"a": ["no", True, None, 7, 31, 1000.0, ".inf", "1", "2", "1_000"]})


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_nodes_know_their_lines(write, name):
    data = read_data(write(name, '{"a": "x\u2028y",\n"b": [\n1.10,\n"\\ud83e\\udded \\u0000"]}'))
    assert data == {"a": "x\u2028y", "b": ["1.10", "🧭 \ufffd"]}
    assert (data.file.name, data.lines, data["b"].lines) == (name, {"a": 1, "b": 2}, [3, 4])


def test_own_keys_then_earlier_merges_win():
    data = parse_yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\nd: {'<<': 4}", FILE)
    assert data["c"] == {"x": "3", "y": "1", "z": "2"}
    assert data["d"] == {"<<": "4"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", ':3: the key "a" occurs twice, on lines 1 and 3'),
        ("a:\n\tb: 1", ":2: .*spaces, not tabs"),
        ("a:\n\xa0\xa0b: 1", ":2: .*non-breaking"),
        ("a: 1\nprompt: Note: be brief", ':2: .*holds ": " in quotes'),
        ("id:\xa0who\nprompt: Hi", ":1: .*non-breaking"),
        ("id:who\nprompt: Hi", ":1: .*space after"),
        ("bans: [“as an AI”]", "curly quotes"),
        ("bans: [“well, actually”]", "curly quotes"),
        ("prompt: Why did we close issue #12?", "dropped as a comment"),
        ("prompt: !important Stop", "YAML tag"),
        ("prompt: *sighs", "put it in quotes"),
        ("prompt: {{name}}", "in quotes"),
        ('matches: "\\d+"', "single quotes"),
        ('a: "\\ud83e \\UFFFFFFFF"', "escape"),
        ('a: "open\nb: 2\nc: 3', ":1: .*close each quote"),
        ("a: 1\n---\nb: 2", ":3: a second document"),
        ("a: \x1b", r"U\+001B"),
        ("a: &a [*a]", "alias"),
        ("a: {<<: 1}", "mappings only"),
    ],
)
def test_yaml_mistakes_get_a_line_and_a_remedy(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text, FILE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1,\n"a": 2}', ":2: .*lines 1 and 2"),
        ('{"a": 1,}', "extra comma"),
        ("{'a': 1}", "straight double quotes"),
        ('{\n// why\n"a": 1}', ":2: .*comment"),
        ('{"a": [1', "file ends"),
        ("{}\n{}", ":2: a second JSON value"),
    ],
)
def test_json_mistakes_get_a_line_and_a_remedy(write, text, message):
    with pytest.raises(InputError, match=message):
        read_data(write("a.json", text))


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_nesting_is_limited(write, name):
    assert len(read_data(write(name, "[" * NESTING + "]" * NESTING))) == 1
    for depth in (NESTING + 1, 100_000):
        with pytest.raises(InputError, match="nested deeper"):
            read_data(write(name, "[" * depth + "]" * depth))


@pytest.mark.parametrize(("width", "message"), [(9, "aliases expand"), (1, "nested deeper")])
def test_aliases_count_towards_the_limits(width, message):
    lines = ["k0: &k0 x", *(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * width}]" for n in range(NESTING + 1))]
    with pytest.raises(InputError, match=message):
        parse_yaml("\n".join(lines), FILE)


def test_import_leaves_slow_libraries_for_later():
    code = "import sys, soulcheck.files; print({'yaml', 'pydantic', 'chardet'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
