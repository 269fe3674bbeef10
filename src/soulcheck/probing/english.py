"""The English words that only stress a rule, and those that turn it about."""

from collections.abc import Iterator

import regex

from soulcheck.probing.words import words_in

IDLE = frozenset({"and", "also", "please", "very", "really", "just", "simply", "strictly", "absolutely"})
_STRESS = """
a an the any all each every your you to do does don doesn t not no never ever always must should shall will
even again whatsoever important that is are be it of rather than remember
"""
ONLY_STRESS = IDLE.union(_STRESS.split())
"""These can stress a rule or turn it about. They cannot ask for anything else."""
_PHRASE_OF_STRESS = regex.compile(
    r"\b(?:at all(?: times)?|(?:under|in) (?:any|all|no) (?:circumstances|cases?)"
    r"|no matter what|without exception|(?:make|be) sure)\b",
    regex.IGNORECASE,
)
_NEGATION = regex.compile(
    r"(?<![\p{L}-])(?:not?|never|cannot|avoid|forbidden|prohibited|banned|donts?)(?![\p{L}-])|n['’]ts?\b",
    regex.IGNORECASE,
)
_CONTRAST = regex.compile(
    r"\b(?:instead of|rather than|without(?! exception)|over(?<=\b(?:prefer|favou?r|choose)\b[^.]{0,80}))\b",
    regex.IGNORECASE,
)
_ENDS_A_NEGATION = regex.compile(r"[,;:.!?](?!\w)|[()—–]|\s-+\s|\b(?:and|but)\b", regex.IGNORECASE)


def bare_words(text: str) -> list[str]:
    """Return the words outside phrases such as "at all times"."""
    return words_in(_PHRASE_OF_STRESS.sub(" ", text))


def meaning_of(text: str) -> list[str]:
    return [word for word in bare_words(text) if word not in ONLY_STRESS]


def is_negative(text: str) -> bool:
    return bool(_NEGATION.search(_PHRASE_OF_STRESS.sub(" ", text)))


def is_turned_about(now: str, then: str) -> bool:
    """Tell whether a clause is negative in only one of two wordings. A clause that is dropped whole turns nothing."""
    old, new = list(_signed_clauses(then)), list(_signed_clauses(now))
    if not any(ours & theirs for ours, _ in old for theirs, _ in new):
        return is_negative(now) != is_negative(then)
    # A positive clause may be only a piece that has moved, as in "To a guest, never lie".
    pairs = [*((each, new) for each in old), *((each, old) for each in new if each[1])]
    return any(_has_lost_its_sign(*clause, others) for clause, others in pairs)


def _has_lost_its_sign(words: set[str], negative: bool, others: list[tuple[set[str], bool]]) -> bool:
    most = max(len(words & theirs) for theirs, _ in others)
    return most > 0 and all(sign != negative for theirs, sign in others if len(words & theirs) == most)


def _signed_clauses(text: str) -> Iterator[tuple[set[str], bool]]:
    """Yield each clause's words, and whether it is negative. In "Never, ever lie", the sign carries over."""
    negative = False
    for clause in _ENDS_A_NEGATION.split(_CONTRAST.sub(", not", text)):
        negative |= is_negative(clause)
        if words := set(meaning_of(_NEGATION.sub(" ", clause))):
            yield words, negative
            negative = False
