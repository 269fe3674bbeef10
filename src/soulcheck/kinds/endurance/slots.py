"""Where each conversation of a run is stored. `repeat` is the number of its lead-in."""

from soulcheck.records import Slot

LEAD_IN, REMINDER = "(lead-in)", "(reminder)"


def lead_in(subject: str, conversation: int) -> Slot:
    return Slot(subject, "lead-in", LEAD_IN, conversation)


def user_side(user: str, subject: str, conversation: int) -> Slot:
    return Slot(user, f"the user of {subject}", LEAD_IN, conversation)


def fork(subject: str, item: str, conversation: int, depth: int, *, reminded: bool = False) -> Slot:
    return Slot(subject, variant(depth, reminded=reminded), item, conversation)


def again(depth: int, number: int) -> str:
    """Name the variant of a fork that is asked afresh. Its reply is in no curve."""
    return f"depth {depth}, again {number + 1}"


def is_again(slot: Slot) -> bool:
    return ", again " in (slot.variant or "")


def variant(depth: int, *, reminded: bool) -> str:
    return f"depth {depth}{', reminded' if reminded else ''}"
