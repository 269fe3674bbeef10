"""Flow parameters, with the titles and descriptions that Prefect's form shows. A key is never one of them."""

from typing import Annotated, Any

from pydantic import Field


def form_field(title: str, description: str, **bounds: Any) -> Any:
    """A field of the form. Prefect replaces a plain `title` with the parameter's name, but keeps this one."""
    return Field(description=description, json_schema_extra={"title": title}, **bounds)


SpecPath = Annotated[str, form_field("Spec", "The spec file, as the worker sees it. Read afresh each run.")]
Repeats = Annotated[int | None, form_field("Repeats", "How often to ask each probe. None keeps the spec's.", ge=1)]
RunReference = Annotated[str, form_field("Run id", "A run's id, a prefix of one, or latest.")]
StoreFolder = Annotated[str | None, form_field("Store", "An existing store. None means $SOULCHECK_DATA, else ./data.")]
Rejudge = Annotated[bool, form_field("Rejudge the baseline", "Judge its stored replies again, with today's judge.")]
MaxCalls = Annotated[int | None, form_field("Most calls", "In place of the spec's max_calls.", ge=1)]
MaxCost = Annotated[float | None, form_field("Most dollars", "In place of the spec's max_cost_usd.", gt=0)]
