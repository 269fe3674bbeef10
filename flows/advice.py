"""The step in the Prefect UI that follows a refusal. Retry keeps the parameters, so it mends no fault in the form."""

import os
from collections.abc import Mapping
from typing import Any

from soulcheck.errors import InputError
from soulcheck.flows.unattended import NoSuchStore

# Once a run has begun, none of these can be what stops it.
_SOUND = {"spec", "data", "run_id", "automatic", "max_calls", "max_cost_usd", "note", "fresh", "all_runs", "partial"}
_COPY = 'choose "Copy to new run" in the Prefect UI'


def step_after(error: InputError, parameters: Mapping[str, Any], *, has_begun: bool) -> str:
    """A new run from the form works wherever the fault lies, but Retry keeps what a run has paid for."""
    has_choices = any(value for name, value in parameters.items() if name not in _SOUND)
    if has_begun and has_choices:
        return f"If the fault is in the form, {_COPY} and correct it there. If not, mend it and choose Retry."
    is_file = os.path.isfile(parameters.get("spec") or "")  # noqa: PTH113  Path.is_file raises for some bad paths.
    is_only_a_spec = not has_choices and "run_id" not in parameters and is_file
    if has_begun or (is_only_a_spec and not isinstance(error, NoSuchStore)):
        return "Once that is mended, choose Retry in the Prefect UI."
    return f"Mend that in the form or the file: {_COPY}, which opens the form again."
