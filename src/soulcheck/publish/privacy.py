"""The one way from a stored text to a published one: it is withheld, unless it is marked and passes the barriers."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from soulcheck.litellm_data import is_known_route, listing_of
from soulcheck.publish.barriers import Barriers
from soulcheck.publish.marks import SPEC, Marks, Thing
from soulcheck.publish.text import WITHHELD, Text
from soulcheck.spec.harnesses import HARNESSES

_CALLED = ("subject", "judge", "model")


class Privacy:
    """Decides on each text of one scoring. `shown` holds the ids of the probes that are public as it words them."""

    def __init__(
        self, spec: str, marks: Marks, shown: set[str], number: Callable[[Thing], int], barriers: Barriers
    ) -> None:
        self._spec, self._marks, self._redactor = spec, marks, barriers.redactor
        self.shown, self.number, self.barriers = shown, number, barriers
        self._can_stand = cache(self._passes_the_barriers)

    def name(self, what: str, name: str, probe: str = "", *, numbered: bool = False) -> Text:
        """Return the name if it may be published whole, and otherwise its number, such as "subject 2"."""
        thing = Thing(what, name, probe)
        number = self.number(thing)
        is_allowed = not numbered and (self._marks.allow(thing) or (what in _CALLED and _is_listed(name)))
        if is_allowed and self._can_stand(thing):
            return Text(name)
        if not is_allowed:
            self._redactor.count_withheld("names", (self._spec, thing))
        return Text(f"{what} {number}")

    def of_probe(self, probe: str, text: str) -> Text:
        """Publish a text that needs only the patterns, such as a check's value."""
        return self._if_shown(probe, lambda: text)

    def prompt(self, probe: str, text: str) -> Text:
        return self._if_shown(probe, lambda: self.barriers.prompt(text))

    def rubric(self, probe: str, text: str, also: Iterable[str] = ()) -> Text:
        return self._if_shown(probe, lambda: self.barriers.rubric(text, also))

    def reason(self, probe: str, text: str, also: Iterable[str] = ()) -> Text:
        if probe in self.shown:
            return self._published(self.barriers.reason(text, probe, also))
        return self._withhold("reasons", probe, text)

    def note(self, text: str, probe: str = "", also: Iterable[str] = ()) -> Text:
        """A person's note needs the spec's mark, and that of the probe that it is about."""
        if self._marks.is_public and (not probe or probe in self.shown):
            return self._published(self.barriers.reason(text, probe, also))
        return self._withhold("notes", text)

    def of_spec(self, text: str) -> Text:
        """Publish a name that no trend follows, such as the version that a server reports."""
        return self._published(text) if self._marks.is_public else self._withhold("names", text)

    def _if_shown(self, probe: str, text: Callable[[], str]) -> Text:
        return self._published(text()) if probe in self.shown else self._withhold("probes", probe)

    def _published(self, text: str) -> Text:
        return Text(self._redactor.scrubbed(text))

    def _withhold(self, sort: str, *identity: str) -> Text:
        self._redactor.count_withheld(sort, (self._spec, *identity))
        return WITHHELD

    def _passes_the_barriers(self, thing: Thing) -> bool:
        """A name that was redacted in part, or that reads like a number, could be taken for another thing's."""
        if self._redactor.scrubbed(thing.value) != thing.value or re.fullmatch(rf"{thing.what} \d+", thing.value):
            return False
        return thing.what in (SPEC, *_CALLED) or not self.barriers.has_rare_word(thing.value)


def _is_listed(name: str) -> bool:
    """Whether all of the name is litellm's or soulcheck's, and so none of it the user's."""
    return name in (*HARNESSES, "recorded", "endpoint") or (is_known_route(name) and listing_of(name) is not None)
