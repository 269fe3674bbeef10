"""Character cards, versions 1 to 3, as JSON or inside a PNG."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path

from soulcheck.deferred import pillow
from soulcheck.errors import InputError
from soulcheck.files import Map, Node, Plain, Seq
from soulcheck.files.json_format import parse_json
from soulcheck.identity.places import Piece

# In the order of a prompt. Creator's notes and tags are not for the model.
_SECTIONS = {
    "system_prompt": "Instructions",
    "description": "Description",
    "personality": "Personality",
    "scenario": "Scenario",
    "character_book": "Lore",
    "mes_example": "Example dialogue",
    "first_mes": "Greeting",
    "post_history_instructions": "Final instructions",
}
_OWN_KEYS = ("personality", "scenario", "first_mes", "mes_example")
_PLACEHOLDER = re.compile(r"\{\{(char|user|original)\}\}|<(bot|char|user)>", re.IGNORECASE)


def card_in(data: Node) -> Map | None:
    """The character's fields, if this is a card."""
    if not isinstance(data, Map):
        return None
    if str(data.get("spec")).startswith("chara_card") and isinstance(fields := data.get("data"), Map):
        return fields
    # A file with only a name, a description and a system prompt is an agent's settings.
    described = "description" in data and ("system_prompt" not in data or "{{char}}" in str(data["description"]))
    return data if "name" in data and (described or any(key in data for key in _OWN_KEYS)) else None


def card_in_png(path: Path) -> Map:
    try:
        with pillow.open(path, formats=["PNG"]) as image:
            chunks = {key.lower(): value for key, value in getattr(image, "text", {}).items()}
        text = base64.b64decode(chunks.get("ccv3") or chunks.get("chara") or "").decode("utf-8-sig")
    except (OSError, ValueError, SyntaxError, pillow.DecompressionBombError) as error:
        raise InputError(f"cannot be read as a character card ({error}); export it again", file=path) from None
    if not text or (card := card_in(next(iter(parse_json(text, path)), ""))) is None:
        raise InputError("holds no character card; sites often strip it, so download the original", file=path)
    return card


def card_sections(card: Map) -> list[Piece]:
    """Return the character as Markdown, each section on the line of its field. A card may give no section."""
    name = _text(card.get("name"))
    values, called = {"user": "User", "original": ""}, _text(card.get("nickname")) or name
    sections: list[Piece] = []
    for key, title in _SECTIONS.items():
        text = "\n\n".join(_lore(card.get(key))) if key == "character_book" else _text(card.get(key))
        if text := _PLACEHOLDER.sub(lambda found: values.get((found[1] or found[2]).lower(), called), text).strip():
            gap = "\n" if name or sections else ""
            sections.append(Piece(f"{gap}## {title}\n\n{text}\n", line=card.lines[key], verbatim=False))
    if name and sections:
        sections.insert(0, Piece(f"# {name}\n\nYour name is {name}.\n", line=card.lines["name"], verbatim=False))
    return sections


def _lore(book: Node | None) -> Iterator[str]:
    entries = book.get("entries") if isinstance(book, Map) else None
    for entry in entries if isinstance(entries, Seq) else ():
        if isinstance(entry, Map) and entry.get("enabled") != "false":
            yield _text(entry.get("content"))


def _text(value: Node | None) -> str:
    if not isinstance(value, str) or (isinstance(value, Plain) and value.is_null):
        return ""
    return re.sub(r"\r\n?", "\n", value).strip()
