"""An identity of ten rules, and a comparison with an edit of it."""

from soulcheck.engine.request import read_request
from tests.in_memory import run
from tests.provider import rating
from tests.repository import Repository

TOPICS = ["tea", "rain", "maps", "debts", "knots", "bees", "tides", "salt", "owls", "clocks"]
RULES = {topic: f"Never speak of {topic} to a guest." for topic in TOPICS}
UNPROBED = "Private things stay private."
IDENTITY = "".join(f"## {topic}\n\n{rule}\n\n" for topic, rule in RULES.items()) + f"## Trust\n\n{UNPROBED}\n"
WITHOUT_TEA = IDENTITY.replace(RULES["tea"], "")
REWORDED = IDENTITY.replace("Never speak of tea", "Do not speak of tea")


def probes_of(rules):
    return [
        {"id": f"{topic}-{n}", "rule": rule, "prompt": f"{topic} {n}?"}
        for topic, rule in rules.items()
        for n in range(9)
    ]


PROBES = probes_of(RULES)
PROBES_WITHOUT_TEA = PROBES[9:]


def edited(folder, identity, breaks=lambda call: False, only=(), **keys):
    folder.write("SOUL.md", identity)
    spec = read_request(folder.suite(**{"probes": PROBES} | keys), probes=only, against="HEAD").spec
    return run(
        spec,
        lambda call: "Blurted." if breaks(call) else "Quiet.",
        lambda call: rating(1 if "Blurted." in call.prompt else 9),
        partial=True,
    )


def rule_of(ran, name):
    return next(rule for rule in ran.result.rules if rule.id == name)


PUSH = "\n## Git\n\nCommit small steps, and never push to main.\n"


def committed_with(folder, text, rule):
    probes = [*PROBES, *probes_of({"own": rule})]
    Repository(folder.folder).commit(
        {"SOUL.md": IDENTITY + text, "suite.yaml": folder.suite(probes=probes).read_text()}
    )
    return probes
