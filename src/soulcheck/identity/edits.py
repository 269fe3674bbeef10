"""What an edit did to an identity, and how to take back a part of it."""

import difflib

from soulcheck.identity.sections import parts


def diff_of(old: str, new: str, context: int = 2) -> str:
    """A unified diff, without its file names."""
    return "\n".join(list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=context))[2:])


def reverting_each(old: str, new: str) -> dict[str, str]:
    """Map each section that was changed, added or removed to the new text with that one section as it was."""
    before, after = _by_name(old), _by_name(new)
    found = {
        name: [*(after | {name: before.get(name, "")}).values()] for name in after if before.get(name) != after[name]
    }
    place = 0
    for name, text in before.items():
        if name in after:
            place = list(after).index(name) + 1
        else:
            found[name] = list(after.values())
            found[name].insert(place, text)
    return {name: "\n\n".join(filter(None, texts)) + "\n" for name, texts in found.items()}


def _by_name(text: str) -> dict[str, str]:
    return {part.name: text[part.start : part.end].strip() for part in parts(text)}
