"""The comments in a YAML file which say that a passage is no rule, and so needs no probe."""

import re
from pathlib import Path

from soulcheck.files import read_text
from soulcheck.probing.passages import short_digest

NO_RULE = "# no rule: "
_COMMENT = re.compile(rf"^{NO_RULE}(?:([0-9a-f]{{8}})(?!\S)|(.*))", re.MULTILINE)
"""`draft` writes the passage's digest, and a person writes its words."""


def no_rules_in(*files: Path | None) -> tuple[str, ...]:
    """Return the digests of those passages."""
    texts = (read_text(file) for file in files if file and file.suffix.lower() in (".yaml", ".yml"))
    return tuple(digest or short_digest(words) for text in texts for digest, words in _COMMENT.findall(text))
