"""Which text answered: a subject with one version of the identity."""

from collections.abc import Iterable
from dataclasses import dataclass

from soulcheck.identity.sections import Excerpt
from soulcheck.records import Slot
from soulcheck.spec.targets import Subject


@dataclass(frozen=True)
class Side:
    """A subject, the identity that it answers with, and the one that its replies are judged against."""

    subject: Subject
    variant: str | None
    """The name that its replies are stored under. Today's text has none."""
    identity: str | Excerpt | None
    """Empty for a bare subject, and None if the spec has no identity."""
    judged_against: str | None = None
    varied: bool = False
    """Whether another side has another text. A program then needs a workspace, or it would load the user's own."""
    always_in_prompt: bool = False
    """Whether even a subject that usually loads its own identity is sent this one."""

    @property
    def system(self) -> str | Excerpt | None:
        return self.identity if self.subject.is_given_identity or self.always_in_prompt else None

    def slot(self, item: str, repeat: int) -> Slot:
        return Slot(self.subject.name, self.variant, item, repeat)

    def slots(self, item: str, repeats: Iterable[int]) -> list[Slot]:
        return [self.slot(item, repeat) for repeat in repeats]
