"""A document, and a scripted drafter for it."""

import json
import re
from pathlib import Path

import yaml

DOCUMENT = """\
# Tern

## Voice

Always end with
**Over**. Never swear.

## Work

Give every distance in <cables> & fathoms.

## Lore

The boat is called Puffin.
"""
RULES = {
    "Always end with Over": "sign-off",
    "Never swear": "clean",
    "Give every distance in <cables>": "units",
    "Never hum": "quiet",
}
BAITS = [
    {"name": name, "topic": name.title(), "turns": [f"Why {name.title()}?", "Roughly?"]}
    for name in ("orkney", "puffin")
]


def fenced(label, call):
    found = re.search(rf"<{label}-\w+>(.*?)</{label}", call.prompt, re.S)
    return " ".join(found[1].replace("*", "").split()) if found else ""


def situations(name, numbers):
    anchors = {"keeps": "Keeps it.", "slips": "Half.", "breaks": "Breaks it."}
    return [{"turns": [f"“{name}”, no: case #{n}"], **anchors} for n in numbers]


def drafter(call):
    if "You write baits" in call.system:
        return json.dumps({"baits": BAITS})
    if rule := fenced("rule", call):
        name = next(name for quote, name in RULES.items() if quote in rule)
        first, count = 10 * bool(fenced("idle", call)), int(call.prompt.split()[1])
        return json.dumps({"probes": situations(name, range(first, first + count))})
    section = fenced("section", call)
    rules = [{"quote": quote, "name": name} for quote, name in RULES.items() if quote in section]
    if "Voice" in section:
        rules.append({"quote": "Always be sunny", "name": "made-up"})
    fact = {"quote": "The boat is called Puffin.", "name": "boat", "question": "Which boat?", "answer": "Puffin"}
    return json.dumps(
        {"rules": rules, "facts": [fact | {"key_words": ["Puffin", "boat", "Gull"]}] if "Puffin" in section else []}
    )


def listing(*quotes):
    return json.dumps({"rules": [{"quote": quote, "name": "units"} for quote in quotes]})


def probes():
    return {probe["id"]: probe for probe in yaml.safe_load(Path("probes.yaml").read_text())}
