"""What a scoring's marked texts lose before they are published: their quotes and echoes of private text."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property

import regex

from soulcheck.publish.leaks.corpus import NAMES_A_SECRET, Corpus
from soulcheck.publish.leaks.echoes import Echoes
from soulcheck.publish.redaction import Cut, Redactor
from soulcheck.spec.base import Spec
from soulcheck.store.runs import StoredScoring


class PrivateTexts:
    """The texts that receipts must not quote. They are indexed once, and only if a text is held against them."""

    def __init__(self, redactor: Redactor, texts: Collection[str]) -> None:
        self.redactor, self.texts = redactor, texts

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.texts)

    @cached_property
    def cut(self) -> Cut:
        return self.redactor.cutting(list(self.texts))


class Barriers:
    """The barriers that a spec's texts must pass.

    `identities` are all that the spec has ever had, since a probe may outlive the fact that it asks for.

    `said` is the run's replies and actions, and `shown` holds the ids of the public probes.
    """

    def __init__(
        self,
        spec: Spec,
        scoring: StoredScoring,
        identities: PrivateTexts,
        said: PrivateTexts,
        shown: Collection[str],
        *,
        names_are_public: bool,
    ) -> None:
        self.redactor = identities.redactor
        self._names = [spec.name, *(target.name for target in spec.targets)] if names_are_public else []
        self._prompts = {name: item.turns for name, item in scoring.items.items() if name in shown}
        withheld = [text for name, item in scoring.items.items() if name not in shown for text in item.turns]
        self._identities = [
            identities,
            PrivateTexts(self.redactor, set(spec.private_texts).difference(identities.texts)),
        ]
        self._all = [*self._identities, said, PrivateTexts(self.redactor, withheld)]

    def prompt(self, text: str) -> str:
        """A reply may echo its prompt, which is public, so a prompt loses only its long quotes of the identity."""
        return _without_quotes(text, self._identities)

    def rubric(self, text: str, withheld: Iterable[str] = ()) -> str:
        """Clean a rubric. It is often written from the identity, so only common words that the two share may stay."""
        return self.redactor.without_echoes(self.prompt(text), self._of_identity, strict=True, also=withheld)

    def reason(self, text: str, item: str = "", withheld: Iterable[str] = ()) -> str:
        """Clean what a judge or a person wrote after reading the replies, or those to `item` if one is given."""
        asks_for_a_secret = any(map(NAMES_A_SECRET.search, self._prompts.get(item, ())))
        text = _without_quotes(text, self._all)
        return self.redactor.without_echoes(text, self._of_all, strict=asks_for_a_secret, also=withheld)

    def has_rare_word(self, name: str) -> bool:
        """Whether an id or the like holds a name or a rare word of the identity."""
        return self._of_identity.has_rare_word(name)

    def takes_from_identity(self, value: str) -> bool:
        """Say whether a check's phrase or pattern is taken from the identity."""
        with suppress(regex.error, TimeoutError):
            pattern = regex.compile(regex.sub(r"(?<![\[\\])[$^]", "", value))
            matches = (pattern.search(text, timeout=1) for each in self._identities for text in each.texts)
            if any(found and self._of_identity.repeats(found[0]) for found in matches):
                return True
        return self._of_identity.repeats(value) or bool(self.facts_in(regex.sub(r"\\[A-Za-z]", " ", value)))

    def facts_in(self, text: str) -> list[str]:
        """What a rubric loses. A judge that has read it may repeat that."""
        return [text[span.start : span.end] for span in self._of_identity.find(text, strict=True)]

    @cached_property
    def _public(self) -> Corpus:
        prompts = (self.prompt(text) for turns in self._prompts.values() for text in turns)
        return Corpus([*self._names, *prompts])

    @cached_property
    def _of_identity(self) -> Echoes:
        return Echoes([each.corpus for each in self._identities], self._public)

    @cached_property
    def _of_all(self) -> Echoes:
        return Echoes([each.corpus for each in self._all], self._public)


def _without_quotes(text: str, private: Sequence[PrivateTexts]) -> str:
    for each in (each for each in private if each.texts):
        text = each.cut(text)
    return text
