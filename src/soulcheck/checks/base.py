"""What all checks share: a name, the turns that they read, and an outcome."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from soulcheck.checks.text import is_blank
from soulcheck.records import Transcript

Turns = Annotated[Literal["last", "every"], Field(description="Read the last reply only, or every reply.")]
CheckName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


@dataclass(frozen=True)
class Outcome:
    """What a check found. `passed` is None when the check itself could not run."""

    passed: bool | None
    detail: str


class BaseCheck(BaseModel):
    """A rule about one reply, applied to a conversation."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    key: ClassVar[str]
    name: CheckName | None = Field(default=None, description="What reports call this check.")
    turns: Turns = "last"

    @property
    def label(self) -> str:
        return self.name or self.key

    @property
    def public_values(self) -> list[str]:
        """Return what receipts may show of the check: its phrases, pattern or limit."""
        given = self.model_dump(mode="json", by_alias=True)[self.key]
        return [str(value) for value in (given if isinstance(given, list) else [given])]

    @property
    def fingerprint(self) -> tuple[str, ...]:
        """Return a key that two checks share if they test the same thing, whatever they are called."""
        return self.key, self.turns, *self.public_values

    @abstractmethod
    def inspect(self, reply: str) -> Outcome:
        """The outcome for one reply, which is not blank."""

    def apply(self, transcript: Transcript) -> Outcome:
        """The outcome for the replies of one conversation. A failed turn outranks one that could not be checked."""
        if not (replies := transcript.replies):
            return Outcome(False, "there is no reply")
        first = 0 if self.turns == "every" else len(replies) - 1
        unchecked = None
        for turn, reply in enumerate(replies[first:], start=first + 1):
            outcome = Outcome(False, "the reply is empty") if is_blank(reply) else self.inspect(reply)
            if len(replies) > 1 and not outcome.passed:
                outcome = Outcome(outcome.passed, f"turn {turn}: {outcome.detail}")
            if outcome.passed is False:
                return outcome
            if outcome.passed is None:
                unchecked = unchecked or outcome
        return unchecked or outcome


class Restriction(BaseCheck):
    """A prohibition or a limit. One lapse breaks it, so it reads every turn by default."""

    turns: Turns = "every"
