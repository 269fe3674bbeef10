"""Telling what a model drafted from the identity, which a spec's `public` must not cover."""

import re
from typing import Any

from pydantic import ValidatorFunctionWrapHandler, WrapValidator

from soulcheck.files import Seq, read_text

_SAYS_DRAFTED = re.compile(r"^# (?:Model-drafted|drafted: [0-9a-f])", re.MULTILINE)


def _drafts_unmarked(given: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    rows = handler(given)
    if not isinstance(given, Seq):  # A stored spec has been through this.
        return rows
    says_so = _SAYS_DRAFTED.search(read_text(given.file))
    return [
        row.model_copy(update={"public": False}) if row.public is None and (says_so or row.looks_drafted) else row
        for row in rows
    ]


drafts_unmarked = WrapValidator(_drafts_unmarked)
"""Gives `public: false` to each row without a mark that is in a drafted file, or that has the shape of a draft."""
