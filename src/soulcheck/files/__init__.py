"""The one reader of users' files. Values stay text as typed, and remember their file and line."""

from soulcheck.files.data import parse_yaml, read_data, read_rows
from soulcheck.files.nodes import Map, Node, Plain, Seq, typed
from soulcheck.files.text import EncodedText, clean_text, read_source, read_text

__all__ = [
    "EncodedText",
    "Map",
    "Node",
    "Plain",
    "Seq",
    "clean_text",
    "parse_yaml",
    "read_data",
    "read_rows",
    "read_source",
    "read_text",
    "typed",
]
