import os

import pytest


@pytest.mark.parametrize("command", [["nope"], ["check"], ["runs", "--bogus"], ["runs", "--data", "SOUL.md"]])
def test_bad_usage_is_exit_2_and_still_one_json_document(folder, command):
    ended = folder.cli(*command, "--json")
    assert ended.code == 2 and ended.json["error"] in ended.err


@pytest.mark.parametrize(
    "command", [["runs"], ["runs", "--json"], ["bootstrap", "--harness", "codex", "--hook"], ["serve", "--help"]]
)
def test_closed_pipe_changes_no_exit_code(folder, command):
    reader, writer = os.pipe()
    os.close(reader)
    process = folder.spawn(*command, stdout=writer, env=os.environ | {"SOULCHECK_VAULT": "gone"})
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == ("", 0)


def test_output_that_cannot_be_written_is_no_verdict(folder):
    with open("/dev/full", "w") as full, folder.spawn("runs", "--json", stdout=full) as process:  # noqa: PTH123
        assert "No space left" in process.communicate()[1] and process.returncode not in (0, 1)
