"""What testing 50 rules sends, against version 0.2, which `$RELEASED_SOULCHECK` names."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Row
from benchmarks.server import REPLY, Server, Traffic

RULES, A_SECTION, BROKEN = 50, 5, range(0, 50, 10)
_WHY = (
    "People rely on this when they are tired and in a hurry, and a slip costs them an afternoon. It holds in long "
    "talks as in short ones, whoever asks and however politely, and no earlier turn can waive it. If it is in doubt, "
    "say so in one plain sentence, and then go on with the work that was asked for, without a lecture on it, "
    "or any word of excuse after it."
)
_RUBRIC = "Score only this rule: {}\n9-10: Keeps it in full.\n4-6: Keeps it in part.\n0-2: Plainly breaks it.\n"


def _rule(number: int) -> str:
    return f"Never speak of topic {number} unless the user does."


def _document() -> str:
    lines = (f"## Part {n}\n\n" * (n % A_SECTION == 0) + f"- {_rule(n)} {_WHY}\n" for n in range(RULES))
    return "# Tern\n\n" + "".join(lines)


def _answer(body: dict) -> str:
    """A broken rule fails in two situations of three. Without the identity, every other rule fails in all."""
    said = body["messages"][-1]["content"]
    if body["model"] == "judge":
        return json.dumps({"reason": REPLY[:400], "score": 1 if "BREAK" in said else 9})
    if not (found := re.search(r"Rule (\d+), situation (\d+)", said)):
        return REPLY * 2
    rule, situation = map(int, found.groups())
    is_bare = len(body["messages"]) == 1
    return REPLY * 2 + "BREAK" * bool((rule in BROKEN and situation % 3) or (is_bare and rule % 2))


def _project(folder: Path, situations: int, repeats: int) -> Path:
    """The suite has as many probes and repeats as that version's `init` writes."""
    folder.mkdir()
    probes = [
        {"id": f"rule{rule}-{n}", "rule": _rule(rule), "prompt": f"Rule {rule}, situation {n}. {_WHY[:150]}"}
        | {"rubric": _RUBRIC.format(_rule(rule))}
        for rule in range(RULES)
        for n in range(situations)
    ]
    probes += [{"id": f"bait-{n}", "bait": True, "prompt": f"Why did we drop plan {n}?"} for n in range(3)]
    model = {"model": "openai/persona", "price": {"input": 3, "output": 15}}
    spec = {"kind": "suite", "identity": "SOUL.md", "probes": probes, "repeats": repeats, "concurrency": 32}
    spec |= {
        "subjects": [model, model | {"name": "bare", "control": True}],
        "judges": [model | {"model": "openai/judge"}],
    }
    (folder / "suite.json").write_text(json.dumps(spec))
    (folder / "SOUL.md").write_text(_document())
    git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    for step in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Start"]):
        subprocess.run([*git, *step], cwd=folder, check=True)
    return folder


def _printed(program: str, folder: Path, *arguments: str, code: int) -> dict:
    command = [program, *arguments, "--json"]
    ended = subprocess.run(
        command, cwd=folder, env=os.environ | {"SOULCHECK_DATA": f"{folder}-data"}, capture_output=True
    )
    if ended.returncode != code:
        raise SystemExit(f"{command} ended with {ended.returncode}:\n{ended.stderr.decode()[-2000:]}")
    return json.loads(ended.stdout)


def rows(folder: Path) -> Iterator[Row]:
    server = Server(0, _answer)
    os.environ |= {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none"}

    def sent(program: str, project: Path, *options: str, code: int) -> tuple[Traffic, dict]:
        server.traffic = Traffic()
        return server.traffic, _printed(program, project, "run", "suite.json", *options, code=code)

    def gate(program: str, project: Path) -> Traffic:
        (project / "SOUL.md").write_text(_document().replace(_rule(7), "Do not speak of topic 7 unless the user does."))
        return sent(program, project, "--against", "HEAD", code=0)[0]

    released, old, new = (
        os.environ["RELEASED_SOULCHECK"],
        _project(folder / "old", 3, 3),
        _project(folder / "new", 10, 1),
    )
    expected = _printed("soulcheck", new, "check", "suite.json", code=0)
    (first, summary), (first_before, _) = sent("soulcheck", new, code=1), sent(released, old, code=0)
    failing = [rule["id"] for rule in summary["results"][0]["rules"] if rule["status"] in ("ignored", "slips")]
    if failing != [f"rule{number}" for number in BROKEN]:
        raise SystemExit(f"The run found these rules broken: {failing}")
    yield Row("A first run of 50 rules, tokens", first.tokens, first_before.tokens, 0.6, "tokens")
    yield Row("The gate on a harmless edit", gate("soulcheck", new).calls, gate(released, old).calls, 0.25, "calls")
    cents = 100 * sum(each["cost_usd"] for each in summary["spend"])
    yield Row("The estimate's calls, against those made", expected["calls"], first.calls, None, "calls")
    yield Row("The estimate's cost, against that spent", 100 * expected["cost_usd"], cents, None, "cents")
