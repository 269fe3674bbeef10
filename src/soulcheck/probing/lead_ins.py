"""The words above a list, a table, a quotation or a code block, which may turn it about, as "Never:" does."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import regex

if TYPE_CHECKING:
    from markdown_it.token import Token

_FULL_STOP = regex.compile(r"""[.!?。！？]["'”’)*_]*$""")
_CONTAINERS = ("list_item_open", "blockquote_open")
_DOCUMENT = -1


class LeadIns:
    """Give it one text from the top. A sentence with no full stop is a lead-in until the next paragraph."""

    def __init__(self, tokens: Sequence["Token"]) -> None:
        self._containers: dict[int, list[int]] = defaultdict(lambda: [_DOCUMENT])
        for place, token in enumerate(tokens):
            for line in range(*token.map) if token.map and token.type in _CONTAINERS else ():
                self._containers[line].append(place)
        self._latest: dict[int, str] = {}

    def at_sentence(self, line: int, words: str) -> tuple[str, ...]:
        """Note a sentence of a paragraph, and return the lead-ins over it, the outermost first."""
        *outer, own = self._containers[line]
        self._latest[own] = "" if _FULL_STOP.search(words) else words
        return self._of(outer)

    def at_block(self, line: int) -> tuple[str, ...]:
        """Return the lead-ins over a code block or a table's row."""
        return self._of(self._containers[line])

    def end(self) -> None:
        self._latest.clear()

    def _of(self, containers: Sequence[int]) -> tuple[str, ...]:
        return tuple(filter(None, map(self._latest.get, containers)))
