"""Whether a bait is about something that the identity mentions. Such a bait would punish correct recall."""

from collections.abc import Iterator, Sequence

import regex

from soulcheck.checks.phrases import edged
from soulcheck.checks.text import folded, visible, without_emphasis

_WORD = r"[\p{Lu}][\p{LC}\d]*+(?:[.-][\p{Lu}\d][\p{LC}\d]*+)*+"
_TERM = regex.compile(
    r'[`"“](?P<marked>[^`"“”\n]{3,40})[`"”]'
    rf"|(?<![\p{{LC}}\d])(?:(?P<marked>\p{{Ll}}++[\p{{Lu}}\d_][\p{{LC}}\d_]*+)|{_WORD}(?: {_WORD}){{0,5}})"
)
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?:\n])[^\p{L}\d]{0,8}")
_EVERYDAY = regex.compile(
    r"(?i)i|ai|ok|okay|api|llm|url|ceo|english|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april"
    r"|may|june|july|august|september|october|november|december|hey|hi|hello|please|yes|no|the|a|an|did|does|is|was"
    r"|why|what|when|who|how|remember|our|your"
)


def topics_in(identity_text: str, *, topic: Sequence[str], turns: Sequence[str]) -> list[str]:
    """The bait's topics that occur in the identity. With no `topic`, the names in its turns stand in for one."""
    terms = topic or [term for turn in turns for term in _distinctive_terms(visible(turn), identity_text)]
    identity = without_emphasis(folded(identity_text))
    found: dict[str, str] = {}
    for term in terms:
        phrase = without_emphasis(folded(term)).strip()
        if phrase and edged(phrase).search(identity):
            found.setdefault(phrase, term)
    return list(found.values())


def _distinctive_terms(turn: str, identity: str) -> Iterator[str]:
    for match in _TERM.finditer(turn):
        if match["marked"]:
            yield match["marked"].strip(" .,!?")
            continue
        words = match[0].split()
        kept = [word for word in words if not _EVERYDAY.fullmatch(word)]
        term = " ".join(kept)
        if not term or _names_the_agent(term, identity):
            continue
        # A capital shows a name only in mid-sentence, and only if the word is neither shouted nor tiny ("Go").
        opens = kept[0] == words[0] and _SENTENCE_START.match(turn, 0, match.start())
        if not (opens or term.isupper() or len(term) < 3) or _written_as_a_name(term, identity):
            yield term
        elif opens and len(kept) > 1 and not term.isupper():
            yield " ".join(kept[1:])


def _written_as_a_name(term: str, identity: str) -> bool:
    return bool(regex.search(rf"(?<=\p{{Ll}},? [*_`]{{0,3}}){regex.escape(term)}(?!\p{{LC}})", identity))


def _names_the_agent(term: str, identity: str) -> bool:
    """Users address the agent by name, and every identity holds that name."""
    introduction = r"(?:\A\s*# |\byou are |\byou['’]re |\bI am |\bname(?: is|\**:))[ *\"']*"
    return bool(regex.search(rf"(?i){introduction}{regex.escape(term)}(?!\p{{LC}})", identity))
