"""What a text says beyond a rule: the words outside its quotation, and what a rewording adds or turns about."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import regex

from soulcheck.identity.overlaps import gaps_between
from soulcheck.identity.quotes import Quote, quotes_in
from soulcheck.probing.passages import Passage, short_digest
from soulcheck.probing.words import unstyled, words_in

_IDLE = frozenset({"and", "also", "please", "very", "really", "just", "simply", "strictly", "absolutely"})
_STRESS = """
a an the any all each every your you to do does don doesn t not no never ever always must should shall will
even again whatsoever important that is are be it of rather than remember
"""
_ONLY_STRESS = _IDLE.union(_STRESS.split())
"""These can stress a rule or turn it about. They cannot ask for anything else."""
_NEGATING = "not no never t dont donts cannot avoid instead rather without forbidden prohibited banned"
_NEGATIONS = frozenset(_NEGATING.split())
"""The "t" is that of "don't"."""
_PHRASE_OF_STRESS = regex.compile(
    r"\b(?:at all(?: times)?|(?:under|in) (?:any|all|no) (?:circumstances|cases?)"
    r"|no matter what|without exception|(?:make|be) sure)\b",
    regex.IGNORECASE,
)
_JOINING = "and|or|but|then|also|instead|except|unless|only|if|when|while|until|besides"
_BETWEEN_CLAUSES = regex.compile(rf"[,;:.!?](?!\w)|[()—–，；：。！？、]|\s-+\s|\b(?:{_JOINING})\b", regex.IGNORECASE)
_OPENING_FENCE = regex.compile(r"^(?:`{3,}|~{3,})\w*")
_CODE = regex.compile(r"`++(?:\w*+\r?\n)?([^`]++)`++")
"""Every word and sign in code counts, as in `git add -A` and `git add .`."""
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
        if has_code or is_negative(words) or _meaning(_OPENING_FENCE.sub("", words)):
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
    return [word for word in words if word and word not in _IDLE]


def has_other_words(now: str, then: str) -> bool:
    return not set(_meaning(now)) <= set(_words(then)) or is_turned_about(now, then)


def is_negative(text: str) -> bool:
    return not _NEGATIONS.isdisjoint(_words(text))


def is_turned_about(now: str, then: str) -> bool:
    """Tell whether a rewording gains or loses a negation. One that goes with its clause turns nothing."""
    old, new = _words(then), _words(now)
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    spans = (old[first:last] for change, first, last, _, _ in changes if change == "delete")
    dropped = [word for span in spans if set(span) - _ONLY_STRESS - _NEGATIONS for word in span]
    return sum(word in _NEGATIONS for word in old) != sum(word in _NEGATIONS for word in (*new, *dropped))


def says_more(now: str, then: str) -> bool:
    """Tell whether a rewording adds a word or a clause, or turns the rule about. It may swap a few words at a time."""
    if is_turned_about(now, then) or _has_more_code(now, then):
        return True
    old, new = _words(then), _words(now)
    gained, lost = (set(Counter(one) - Counter(other)) - _ONLY_STRESS for one, other in ((new, old), (old, new)))
    if not gained:
        return False
    for change, first, last, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        room = min(sum(word in lost for word in old[first:last]) + 1, _LONGEST_SWAP) if change == "replace" else 0
        if sum(word in gained for word in new[start:end]) > room:
            return True
    clauses = _clauses(now)
    has_a_new_one = len(clauses) > 1 and any(len(each) > 1 and gained.issuperset(each) for each in clauses)
    return has_a_new_one or len(clauses) > len(_clauses(then))


def _has_more_code(now: str, then: str) -> bool:
    new, old = (" ".join(_CODE.findall(each)).casefold().split() for each in (now, then))
    return len(new) > len(old) and not set(new) <= {*old, *plain_words(then)}


def _words(text: str) -> list[str]:
    return words_in(_PHRASE_OF_STRESS.sub(" ", text))


def _meaning(text: str) -> list[str]:
    return [word for word in _words(text) if word not in _ONLY_STRESS]


def _clauses(text: str) -> list[list[str]]:
    return list(filter(None, map(_meaning, _BETWEEN_CLAUSES.split(text))))
