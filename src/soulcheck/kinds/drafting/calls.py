"""One thing to ask a drafter, which is asked once more if its answer is of no use."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from soulcheck.judging.questions import digest_of
from soulcheck.kinds.drafting.drafter import TRIES, Drafter, failed_drafts
from soulcheck.kinds.drafting.writing import Drafted
from soulcheck.kinds.plan import Unit
from soulcheck.records import Item
from soulcheck.store.evidence import Evidence

T = TypeVar("T")


@dataclass(frozen=True)
class Call(Generic[T]):
    drafter: Drafter
    name: str
    prompt: str
    read: Callable[[dict[str, Any]], T]
    reply_tokens: int
    is_of_use: Callable[[T], bool] = lambda answer: True

    def unit(self, attempt: int = 1) -> Unit:
        return self.drafter.asking(self.name, attempt, self.prompt, self.reply_tokens)

    def as_item(self) -> Item:
        return Item(item=self.name, turns=(self.prompt,), version=digest_of(self.prompt), private=True)

    def answer(self, evidence: Evidence, tries: int = TRIES) -> T | None:
        """Return the last answer that is of use, or else the last that can be read.

        A resume asks a failed first attempt again, and its answer must not displace the one that the run has built on.
        """
        answers = list(self.drafter.drafts(evidence, self.name, range(tries), self.read))[::-1]
        return next(filter(self.is_of_use, answers), answers[0] if answers else None)

    def is_open(self, evidence: Evidence, tries: int) -> bool:
        return (answer := self.answer(evidence, tries)) is None or not self.is_of_use(answer)

    def note_failure(
        self, drafted: Drafted, evidence: Evidence, why: str = "the drafter's answer could not be read, twice"
    ) -> None:
        """Record why nothing came of it. A call that failed goes before `why`, since a resume can mend it."""
        row = next((row for row in reversed(failed_drafts(evidence)) if row.item == self.name), None)
        if row or not drafted.failure:
            drafted.failure = (row and row.cause) or why
        drafted.is_cut_off |= bool(row and row.status == "cutoff")
        drafted.resume_helps |= bool(row)


def asked_until_answered(calls: Sequence[Call[Any]], evidence: Evidence) -> Iterator[Sequence[Unit]]:
    for done in range(TRIES):
        if units := [call.unit(done + 1) for call in calls if call.is_open(evidence, done)]:
            yield units
