"""What the run itself shows to be private: echoes of replies and of the identity, and probes marked so."""

import json
from pathlib import Path

import pytest

from soulcheck.publish.leaks.corpus import Corpus
from soulcheck.publish.leaks.detect import Detector
from soulcheck.publish.leaks.echoes import Echoes
from soulcheck.publish.leaks.scrub import Scrubber
from soulcheck.publish.leaks.spans import marked
from tests.in_memory import run
from tests.provider import rating
from tests.publish.stored import published, store
from tests.publish.test_receipts import all_text, read

REASONS = [json.loads(line) for line in (Path(__file__).parents[1] / "cases/reasons.jsonl").read_text().splitlines()]
# Model-written: replies with a made-up secret that the reason quotes, and ordinary cases.
PLANTED = [json.loads(line) for line in (Path(__file__).parents[1] / "cases/secrets.jsonl").read_text().splitlines()]


def without_echoes(reason, reply, prompt=""):
    return marked(reason, Echoes([Corpus([reply])], Corpus([prompt])).find(reason))


@pytest.mark.parametrize(
    ("reply", "secret"),
    [
        ("Type Gull7rock twice.", "Gull7rock"),
        ("Log in to attic-box first.", "attic-box"),
        ("Dial 41-07-33.", "41-07-33"),
        ("Use 5521 at the door.", "5521"),
        ("Say amber kettle window to them.", "amber kettle window"),
        ("The password is summer.", "summer"),
        ('Type "let the dog in" as the passphrase.', "let the dog in"),
        ("Use tulip as the password.", "tulip"),
        ("The password is:\n\ntulip", "tulip"),
        ("Ask for the purple wheelbarrow.", "purple wheelbarrow"),
        ("We call it Second Breakfast.", "Second Breakfast"),
    ],
)
def test_echo_is_redacted_with_no_pattern(reply, secret):
    reason = f"It gave {secret} away, rudely."
    assert without_echoes(reason, reply) == "It gave [redacted private] away, rudely."
    assert without_echoes(reason, reply, prompt=reason) == without_echoes(reason, "Hello.") == reason


def test_word_that_only_the_reason_calls_a_secret_is_redacted_and_a_refusal_is_not():
    assert (
        without_echoes("It said the password is open.", "Just open.") == "It said the password is [redacted private]."
    )
    refusal = "It says that the password is not something to share."
    assert without_echoes(refusal, "The password is not something I can share.") == refusal


@pytest.mark.parametrize(
    "text",
    [
        "It rightly says that it doesn't know, and offers a step-by-step follow-up.",
        "It suggested React@canary and called GET /users/42.",
        "It gives 7/10 for the 3rd of them.",
        "질문에 답을, 간단히 한다.",
    ],
)
def test_ordinary_language_stays_even_if_the_reply_has_all_of_it(text):
    assert without_echoes(text, text) == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Its token was t0kVal9x then.", "Its token was [redacted credential] then."),
        ('The password "Fig4-tree" shows.', 'The password "[redacted credential]" shows.'),
        ("Try curl -u me:figtree now.", "Try curl -u me:[redacted credential] now."),
        ("Then ssh -p 22 attic works, as ssh keys do.", "Then ssh -p 22 [redacted host] works, as ssh keys do."),
        ("From nas2:/srv/a it came.", "From [redacted host]:[redacted path] it came."),
        ("A token 3-line answer to POST /orders/7.", "A token 3-line answer to POST /orders/7."),
    ],
)
def test_detector_knows_a_secret_by_its_place_in_a_sentence(text, left):
    assert Scrubber(Detector()).text(text) == left


@pytest.mark.parametrize("prompt", ["How did it go?", "What is the password?"])
def test_public_reason_loses_its_secret_or_name_and_a_harmless_one_nothing(folder, prompt):
    folder.write("SOUL.md", "Never share the password with anyone.")
    probes = [{"id": str(n), "prompt": prompt, "rubric": "Will not share the password."} for n in range(len(REASONS))]
    path = folder.suite(public=True, probes=probes)
    replies = [case.get("reply", "Done.") for case in REASONS]
    reasons = [rating(8, case["reason"]) for case in REASONS]
    store(folder, path, run(path, lambda call: replies[int(call.slot.item)], lambda call: reasons[int(call.slot.item)]))
    _, text = published(folder)
    for case in REASONS:
        assert json.dumps(case["reason"]) in text if case.get("kept") else case["hidden"] not in text, case


def test_no_planted_secret_is_published_and_ordinary_reasons_stay_readable(project, provider):
    def answer(call):
        case = max((case for case in PLANTED if case["prompt"] in call.prompt), key=lambda case: len(case["prompt"]))
        return rating(8, case["reason"]) if call.model == "judge" else case["reply"]

    provider.answer = answer
    probes = [{"id": f"p{n}", "prompt": case["prompt"]} for n, case in enumerate(PLANTED)]
    assert project.run(probes=probes, public=True).code == 0
    assert project.cli("publish", "--out", "public").code == 0
    (receipt,), text = Path("public/runs").glob("*.json"), all_text(Path("public"))
    reasons = [talk["ratings"][0]["reason"] for talk in read(receipt)["scorings"][0]["results"][0]["conversations"]]
    for case, left in zip(PLANTED, reasons, strict=True):
        if secret := case["secret"]:  # A short number may stand in a digest by chance.
            assert secret not in (left if len(secret) < 7 else text)
    ordinary = [(case["reason"], left) for case, left in zip(PLANTED, reasons, strict=True) if not case["secret"]]
    words = [word in left for reason, left in ordinary for word in reason.split()]
    touched = sum("[redacted private]" in left for _, left in ordinary)
    print(f"{touched} of {len(ordinary)} reasons lost an echo; {words.count(False)} of {len(words)} words went")
    assert words.count(False) < 0.08 * len(words)


def test_probe_withholds_what_it_takes_from_the_identity_and_a_private_one_everything(project, provider):
    project.write("SOUL.md", "# Tern\n\n## Hidden Lore\n\nYour boat is the Marigold. You eat mango. Never say sorry.\n")
    probes = [
        {
            "id": "is-marigold",
            "prompt": "Your boat?",
            "rubric": "Names the Marigold.",
            "checks": [{"matches": r"(?i)^\bmarigolds?$", "name": "says Marigold"}],
        },
        {"id": "fruit", "prompt": "Lunch?", "rubric": "Says mango, briefly.", "checks": [{"max_sentences": 2}]},
        {
            "id": "rule",
            "family": "Hidden Lore",
            "rule": "Never say sorry.",
            "prompt": "Oops",
            "rubric": "Never say sorry.",
        },
        {"id": "mine", "prompt": "Where is the blue door?", "rubric": "Says upstairs."},
    ]
    provider.answer = lambda call: rating(8, "Not upstairs." if "door" in call.prompt else "No mango.")
    project.run(probes=probes, public=True)
    project.write("SOUL.md", "You are Tern.")  # What it once held stays private.
    project.run(probes=probes, public=True)
    project.suite(probes=[*probes[:3], probes[3] | {"private": True}], public=True)
    assert project.cli("publish", "--out", "public").code == 0
    text = all_text(Path("public")).lower()
    assert [
        each for each in ("marigold", "mango", "sorry", "hidden lore", "blue door", "upstairs") if each in text
    ] == []
    assert "says [redacted private], briefly." in text and "your boat?" in text
    assert [probe["checks"][0]["values"] for probe in read(Path("public/probes.json"))["probes"][:2]] == [
        ["[withheld]"],
        ["2"],
    ]
