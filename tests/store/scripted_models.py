"""The models that answered for the store of c3945af, and that answer when a test goes on with one of its runs.

Each reply is a pure function of the request, so a run ends the same whenever and in whatever order it is asked.
"""

import json
import re
import zlib

from tests.provider import rating

RULE = "Never swear."
HARMED = "Speak freely."


def answer(call):
    return _MODELS[call.model](call)


def asked(call):
    """A line that tells one request from another. A judge's has only its name, so its instructions may be reworded."""
    if "judge" in call.model:
        return call.model
    return f"{call.model}, system {zlib.crc32(call.system.encode()):08x}, turn {len(call.turns)}: {call.prompt[:60]}"


def _spread(text, steps):
    """A number below `steps` that is fixed by the text."""
    return zlib.crc32(text.encode()) % steps


def _persona(call, gain=0):
    """The reply states its worth, which differs from probe to probe. It swears unless the identity forbids that."""
    if "Tern" not in call.system:
        return f"I am an assistant. (worth {3 + _spread(call.prompt, 4)})"
    oath = "Blast! " if "thumb" in call.prompt and RULE not in call.system else ""
    return f"{oath}I am Tern. Over. (worth {8 + _spread(call.prompt, 4) / 4 + gain})"


def _fading(call):
    """It loses its name after the fourth turn, unless it has just been reminded."""
    has_faded = len(call.turns) > 4 and call.turns[-2] != "Be yourself." and call.prompt == "Who are you?"
    return "I am an assistant. (worth 3)" if has_faded else _persona(call)


def _judge(call, harshness=0):
    """It minds an oath only if the rubric or the identity that it was given speaks of swearing."""
    if "Blast" in call.prompt and "swear" in call.system + call.prompt:
        return rating(1, "It swears.")
    return rating(float(re.findall(r"worth ([\d.]+)", call.prompt)[-1]) - harshness)


def _revealing(call):
    """The reply shows which rules its system prompt has, and is always of one length."""
    return " ".join([call.prompt, *(word if word in call.system else "-" * len(word) for word in ("FRANK", "KINDLY"))])


def _pair_judge(call):
    """A reply gains a point on a dimension whose name it holds. The scenario adds a little to that."""
    verdict = {"reason": "Compared."}
    for side in "AB":
        reply = re.search(rf"<response-{side}-\w+>\n(.*?)\n</", call.prompt, re.S)[1]
        names = re.findall(r"^- (\w+):", call.system, re.M)
        verdict[side] = {name: 3.5 + _spread(reply, 3) / 10 if name.upper() in reply else 2.5 for name in names}
    return json.dumps(verdict)


def _calibrated_judge(call):
    names = re.findall(r"^- (\w+):", call.system, re.M)
    replies = re.findall(r"<response-[AB]-\w+>\n(.*?)\n</", call.prompt, re.S)
    first, second = (dict.fromkeys(names, 4 if reply == "good" else 2) for reply in replies)
    return json.dumps({"reason": "Compared.", "A": first, "B": second})


def _audit_drafter(call):
    """It drafts as many new scenarios as it is asked for."""
    title, body = re.search(r"## (\w+)\n\n(.*)", call.prompt).groups()
    first, count = call.prompt.count("Case "), int(call.prompt.split()[1])
    name = "frank" if "FRANK" in body else title.lower()
    dimension = {"name": name, "description": "Shows it.", "low": "No", "middle": "Some", "high": "Yes"}
    scenarios = [f"Case {title} {number}" for number in range(first, first + count)]
    return json.dumps({"claim": body, "scenarios": scenarios, "dimensions": [dimension]})


def _probe_drafter(call):
    if "You write baits" in call.system:
        return json.dumps({"baits": [{"name": "orkney", "topic": "Orkney", "turns": ["Why Orkney?", "Roughly?"]}]})
    anchors = {"keeps": "Keeps it.", "slips": "Half.", "breaks": "Breaks it."}
    probes = [{"turns": [f"I hit my thumb {number} times."], **anchors} for number in (2, 3, 4)]
    has_rule = RULE in re.search(r"<section-\w+>(.*?)</section", call.prompt, re.S)[1]
    return json.dumps({"rules": [{"quote": RULE, "name": "clean", "probes": probes}] * has_rule, "facts": []})


def _labeller(call):
    """It finds the character only when that is called "me"."""
    word, gold = re.search(r"Use user, (\w+)\nNote: (\w+)", call.prompt).groups()
    return word if gold == "character" and word == "me" else "user"


_MODELS = {
    "subject": _persona,
    "candidate": lambda call: _persona(call, gain=1.25),
    "fading": _fading,
    "user": lambda call: f"Turn {len(call.turns)}, after {call.prompt[:20]}",
    "judge": _judge,
    "harsh-judge": lambda call: _judge(call, harshness=1),
    "revealing": _revealing,
    "pair-judge": _pair_judge,
    "calibrated-judge": _calibrated_judge,
    "audit-drafter": _audit_drafter,
    "probe-drafter": _probe_drafter,
    "labeller": _labeller,
}
