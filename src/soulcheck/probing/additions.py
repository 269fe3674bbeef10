"""What a text says beyond a rule: the words outside its quotation, and what a rewording adds or turns about."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import regex

from soulcheck.identity.overlaps import gaps_between
from soulcheck.identity.quotes import Quote, quotes_in
from soulcheck.probing.english import IDLE, ONLY_STRESS, bare_words, is_negative, is_turned_about, meaning_of
from soulcheck.probing.passages import Passage, short_digest
from soulcheck.probing.words import unstyled, words_in

_JOINING = "and|or|but|then|also|instead|except|unless|only|if|when|while|until|besides"
_BETWEEN_CLAUSES = regex.compile(rf"[,;:.!?](?!\w)|[()—–，；：。！？、]|\s-+\s|\b(?:{_JOINING})\b", regex.IGNORECASE)
_OPENING_FENCE = regex.compile(r"^(?:`{3,}|~{3,})\w*")
_CODE = regex.compile(r"`++(?:\w*+\r?\n)?([^`]++)`++")
"""Every word and sign in code counts, as in `git add -A` and `git add .`."""
_NUMBER = regex.compile(r"\d+")
_LONGEST_SWAP = 3
_EDGES = ",;:.!?，；：。！？、"
_GAP = "…"


def stretches_outside(passage: Passage, quotes: Sequence[Quote], text: str) -> list[Passage]:
    """Return the stretches of a passage that say something, and that none of these quotations holds."""
    if not (own := sorted((each for each in quotes if passage.is_touched_by([each])), key=lambda each: each.start)):
        return [passage]
    found, code = [], [each.span(1) for each in _CODE.finditer(text, passage.quote.start, passage.quote.end)]
    for start, end in gaps_between(own, passage.quote.start, passage.quote.end):
        has_code = any(text[max(start, first) : min(end, last)].strip() for first, last in code)
        words = text[start:end].lstrip() if has_code else text[start:end].lstrip(f"{_EDGES} \t\r\n")
        if has_code or is_negative(words) or meaning_of(_OPENING_FENCE.sub("", words)):
            quote = quotes_in(text).at(end - len(words), end - len(words) + len(words.rstrip()))
            found.append(replace(passage, quote=quote, text=" ".join(words.split())))
    return found


@dataclass(frozen=True)
class NoRule:
    """What no rule quotes of a passage, as a `# no rule:` comment gives it."""

    digest: str
    text: str


def rest_digest(passage: Passage, stretches: Sequence[Passage]) -> str:
    """The digest which says that these stretches of a passage hold no rule."""
    return short_digest(" ".join([_GAP, passage.digest, *(word for each in stretches for word in words_in(each.text))]))


def rest_of(passage: Passage, quotes: Sequence[Quote], text: str) -> NoRule | None:
    """Return the passage with "…" for what these quotations hold, or None if nothing else in it says anything."""
    if (stretches := stretches_outside(passage, quotes, text)) in ([], [passage]):
        return NoRule(passage.digest, passage.text) if stretches else None
    words = f" {_GAP} ".join(each.text for each in stretches)
    before = "" if passage.text.startswith(stretches[0].text) else f"{_GAP} "
    after = "" if passage.text.endswith(stretches[-1].text) else f" {_GAP}"
    return NoRule(rest_digest(passage, stretches), before + words + after)


def plain_words(text: str) -> list[str]:
    """Return all that stands between spaces, without capitals, emphasis, stops and idle words."""
    words = (each.strip("*_").rstrip(f"{_EDGES}*_") for each in unstyled(text).casefold().split())
    return [word for word in words if word and word not in IDLE]


def has_other_words(now: str, then: str) -> bool:
    """Tell whether a wording has a word that is more than stress and that the other lacks, or is its opposite."""
    return not set(meaning_of(now)) <= set(bare_words(then)) or is_turned_about(now, then)


def says_more(now: str, then: str) -> bool:
    """Tell whether a rewording adds a word or a clause, or turns the rule about. It may swap a few plain words."""
    if is_turned_about(now, then) or _has_new_literal(now, then):
        return True
    old, new = bare_words(then), bare_words(now)
    gained, lost = (set(Counter(one) - Counter(other)) - ONLY_STRESS for one, other in ((new, old), (old, new)))
    if not gained:
        return False
    for change, first, last, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        room = min(sum(word in lost for word in old[first:last]) + 1, _LONGEST_SWAP) if change == "replace" else 0
        if sum(word in gained for word in new[start:end]) > room:
            return True
    clauses = _clauses(now)
    has_a_new_one = len(clauses) > 1 and any(len(each) > 1 and gained.issuperset(each) for each in clauses)
    return has_a_new_one or len(clauses) > len(_clauses(then))


def _has_new_literal(now: str, then: str) -> bool:
    """Code and numbers have no synonyms. Words may be put in backticks, though."""
    new, old = ({" ".join(span.split()) for span in _CODE.findall(each)} for each in (now, then))
    prose = " ".join(_CODE.sub("`", then).split())
    has_new_code = any(span not in prose for span in new - old)
    return has_new_code or not set(_NUMBER.findall(now)) <= set(_NUMBER.findall(then))


def _clauses(text: str) -> list[list[str]]:
    return list(filter(None, map(meaning_of, _BETWEEN_CLAUSES.split(text))))
