"""The comments in a YAML file which say that a passage is no rule, and so needs no probe."""

import re
from pathlib import Path

from soulcheck.files import read_text
from soulcheck.probing.passages import short_digest

NO_RULE = "# no rule: "
_COMMENT = re.compile(rf"^{NO_RULE}(.*)", re.MULTILINE)
_DIGEST = re.compile(r"[0-9a-f]{8}(?!\S)")


def no_rules_in(*files: Path | None) -> tuple[str, ...]:
    """Return the digests of those passages. `draft` opens a comment with one, and a person writes the words."""
    texts = (read_text(file) for file in files if file and file.suffix.lower() in (".yaml", ".yml"))
    comments = [each for text in texts for each in _COMMENT.findall(text)]
    return (*(found[0] for found in map(_DIGEST.match, comments) if found), *map(short_digest, comments))
