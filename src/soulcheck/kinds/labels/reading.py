"""Turns raw replies into classes, through one variant's own vocabulary. Nothing defaults to a class."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Literal

from soulcheck.files import clean_text
from soulcheck.judging.reading import json_objects
from soulcheck.kinds.labels.spec import Fixture, LabelsSpec, folded
from soulcheck.results.labels import Labelled, Outcome, Reading, Token

HALF = Fraction(1, 2)
_FENCE = re.compile(r"```(?:[\w-]*[ \t]*\r?\n)?(.*)```", re.S)


def raw_tokens(reply: str) -> list[str | None]:
    """The labels in a reply, at least one. None stands for a label that was left out."""
    text = reply.strip()
    if fenced := _FENCE.fullmatch(text):
        text = fenced[1].strip() or text.strip("`").strip()
    found: object = text
    with suppress(ValueError, RecursionError):
        if text.startswith("[") or "".join(text.split()) == "{}":
            found = json.loads(text) or None
    if found is text and (objects := json_objects(text)):
        labels = [value for each in objects for key, value in each.items() if key.casefold() == "label"]
        # A reply that gives two different labels has not chosen, and is read whole.
        if all(label == labels[0] for label in labels):
            found = labels[0] if labels else None
    return [_spelt(each) for each in found] or [None] if isinstance(found, list) else [_spelt(found)]


def _spelt(value: object) -> str | None:
    if isinstance(value, dict) and "label" in value:
        value = value["label"]
    if value is None:
        return None
    return clean_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).strip() or None


class Vocabulary:
    def __init__(self, spec: LabelsSpec, variant: str) -> None:
        # In rising precedence: a word that was offered is offered, whatever else it is.
        meanings: list[tuple[Reading, Iterable[tuple[str, str]]]] = [
            ("off_menu", spec.aliases.items()),
            ("reverted", ((name, name) for name in spec.classes)),
            ("offered", ((word, name) for name, word in spec.words(variant).items())),
        ]
        self._known = {folded(word): (reading, name) for reading, pairs in meanings for word, name in pairs}

    def read(self, raw: str | None, repeat: int) -> Token:
        if raw is None:
            return Token(repeat=repeat, raw=None, reading="omitted", named=None)
        if known := self._known.get(folded(raw)):
            return Token(repeat=repeat, raw=raw, reading=known[0], named=known[1])
        return Token(repeat=repeat, raw=raw, reading="off_menu", named=None)

    def label(self, fixture: Fixture, replies: Mapping[int, str]) -> Labelled:
        """One outcome for a fixture, however many repeats and tokens it has."""
        tokens = tuple(self.read(raw, repeat) for repeat, reply in replies.items() for raw in raw_tokens(reply))
        predicted = next((name for name, part in shares(tokens, "named").items() if part > HALF), None)
        outcome: Outcome = "scored" if predicted else "unscorable" if tokens else "missing"
        if shares(tokens, "reading")["omitted"] > HALF:
            outcome = "omitted"
        return Labelled(item=fixture.id, gold=fixture.gold, outcome=outcome, predicted=predicted, tokens=tokens)


def shares(tokens: Sequence[Token], by: Literal["named", "reading"]) -> dict[str | None, Fraction]:
    """How one fixture divides among classes or readings. Repeats weigh alike, and so do the tokens of one reply."""
    sizes = Counter(token.repeat for token in tokens)
    parts: dict[str | None, Fraction] = defaultdict(Fraction)
    for token in tokens:
        parts[getattr(token, by)] += Fraction(1, sizes[token.repeat] * len(sizes))
    return parts


def mentions(fixture: Labelled, name: str) -> bool:
    """Whether most replies name this class at all. One wrong item in a list is enough to trip a guard."""
    repeats = {token.repeat for token in fixture.tokens}
    return 2 * len({token.repeat for token in fixture.tokens if token.named == name}) > len(repeats)
