"""The keys for running a spec unattended."""

from datetime import UTC, datetime
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import Field, NonNegativeFloat, ValidationInfo, field_validator

from soulcheck.errors import suggest
from soulcheck.registry import installed_kinds
from soulcheck.spec.fields import Model, Name, Text, beside_spec, one_or_more

FAILED, CUT_OFF, INCOMPLETE, ERROR = "failed", "cut-off", "incomplete", "error"
_OF_KINDS = dict.fromkeys(event for kind in installed_kinds().values() for event in kind.events)
EVENTS = (FAILED, CUT_OFF, INCOMPLETE, ERROR, *_OF_KINDS)


class Notify(Model):
    """A Prefect notification block to tell. A bare string is the block."""

    shorthand = "block"

    block: str
    """The block's type and name, such as slack-webhook/persona-alerts."""
    events: Annotated[list[Literal[EVENTS]], one_or_more] = Field(default_factory=lambda: list(EVENTS))  # type: ignore[valid-type]

    @field_validator("block")
    @classmethod
    def _type_and_name(cls, block: str) -> str:
        if block.count("/") != 1:
            raise ValueError("write the block's type and name, such as slack-webhook/persona-alerts")
        return block


class Publish(Model):
    """Where a deployed run publishes its receipts."""

    out: Text
    """A folder, relative to the spec."""
    terms: Annotated[list[Name], one_or_more] = Field(default_factory=list)
    """Private words and phrases. Once a run has stored them, every publication from its store redacts them."""

    @field_validator("out")
    @classmethod
    def _beside_spec(cls, out: str, info: ValidationInfo) -> str:
        return str(beside_spec(out, info).resolve()) if info.context else out


class AutoResume(Model):
    """How a deployed run comes back after a cutoff."""

    times: Annotated[int, Field(ge=0, le=50)] = 3
    """The most resumes in a row that soulcheck schedules. 0 turns them off."""
    wait: NonNegativeFloat = 3600
    """Seconds to wait when the provider gave no reset time."""


class Schedule(Model):
    """A cron line, such as "0 6 * * 1" for Mondays at six. A bare string is one too."""

    shorthand = "cron"

    cron: str
    timezone: str = "UTC"

    def __str__(self) -> str:
        return f"{self.cron} ({self.timezone})"

    @field_validator("cron")
    @classmethod
    def _five_fields(cls, cron: str) -> str:
        try:
            if len(cron.split()) != 5:
                raise CronSimError("Wrong number of fields")
            CronSim(cron, datetime.now(UTC))
        except CronSimError as error:
            problem = f'"{cron}" is not a cron line ({str(error).lower()}); "0 6 * * 1" is Mondays at 6'
            raise ValueError(problem) from None
        return cron

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        try:
            ZoneInfo(zone)
        except (KeyError, ValueError, OSError):
            raise ValueError(f'"{zone}" is not a time zone; {suggest(zone, sorted(available_timezones()))}') from None
        return zone
