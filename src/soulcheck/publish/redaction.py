"""The two barriers as one publication applies them, with counts of what it redacted and withheld."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache

from soulcheck.publish.leaks.detect import Detector
from soulcheck.publish.leaks.echoes import Echoes
from soulcheck.publish.leaks.quotes import Quotable
from soulcheck.publish.leaks.scrub import Scrubber
from soulcheck.publish.leaks.spans import marked

Cut = Callable[[str], str]


class Redactor:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._scrubber = Scrubber(detector)
        self._quotes_cut = 0
        self._withheld: dict[str, set[Hashable]] = defaultdict(set)

    @property
    def counts(self) -> dict[str, int]:
        """Redactions by kind, the most first. `quote` counts the texts that lost one."""
        return dict((self._scrubber.redacted + Counter(quote=self._quotes_cut)).most_common())

    @property
    def withheld(self) -> dict[str, int]:
        """How many different things of each sort were withheld."""
        return {sort: len(things) for sort, things in sorted(self._withheld.items())}

    def count_withheld(self, sort: str, thing: Hashable) -> None:
        self._withheld[sort].add(thing)

    def scrubbed(self, text: str) -> str:
        return self._scrubber.text(text)

    def cutting(self, private: Sequence[str]) -> Cut:
        """A function that takes long quotes of these texts out of another."""
        verbatim = Quotable(private)
        scrubbed = cache(lambda: Quotable([*private, *map(Scrubber(self._detector).text, set(private))]))

        def cut(text: str) -> str:
            if (left := verbatim.cut(text)) == text:
                return text
            self._quotes_cut += 1
            # A quote can end inside an identifier, whose other half nothing would then recognise.
            return scrubbed().cut(self._scrubber.text(text)) if self._detector.find(text) else left

        return cut

    def without_echoes(self, text: str, echoes: Echoes, *, strict: bool = False, also: Iterable[str] = ()) -> str:
        """Scrubbed first, so that what the detector knows is named for its kind."""
        spans = echoes.find(text := self._scrubber.text(text), strict=strict, also=also)
        self._scrubber.redacted.update(span.kind for span in spans)
        return marked(text, spans)
