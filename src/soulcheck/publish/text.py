"""The only kind of string that a published record can hold."""

from collections.abc import Collection
from typing import Any

from pydantic_core import core_schema

from soulcheck import causes


class Text(str):
    """A number in place of a name, one of soulcheck's own words, or a marked text that has passed the barriers.

    Only `Privacy` and this module make one, and the formats refuse a plain string.
    """

    __slots__ = ()

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        text = core_schema.str_schema()
        written = core_schema.plain_serializer_function_ser_schema(str, return_schema=text)
        return core_schema.json_or_python_schema(text, core_schema.is_instance_schema(cls), serialization=written)


WITHHELD = Text("[withheld]")


def own_word(word: str, known: Collection[str]) -> Text:
    """Return the word if it is among those that the program itself defines, and otherwise "other"."""
    return Text(word if word in known else "other")


def joined(*texts: Text) -> Text:
    return Text(": ".join(texts))


def failure_code(code: str | None) -> Text | None:
    """A stored code may be a provider's finish reason, which can be any text, so only listed codes are published."""
    return own_word(code, causes.CODES) if code else None
