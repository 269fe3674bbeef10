"""Which text answered: a subject with one version of the identity."""

from collections.abc import Iterable
from dataclasses import dataclass

from soulcheck.identity.briefing import Briefing, files_for
from soulcheck.identity.document import Identity
from soulcheck.identity.sections import Section
from soulcheck.probing.rewordings import quote_of
from soulcheck.records import Slot
from soulcheck.spec.targets import Subject

BARE = Identity("")


@dataclass(frozen=True)
class Side:
    """A subject, the identity that it answers with, and the one that its replies are judged against."""

    subject: Subject
    variant: str | None
    """The name that its replies are stored under. Today's text has none."""
    identity: Identity | None
    """`BARE` for a bare subject, and None if the spec has no identity."""
    judged_against: Identity | None = None
    varied: bool = False
    """Whether another side has another text. A program then needs a workspace, or it would load the user's own."""
    always_in_prompt: bool = False
    """Whether even a subject that usually loads its own identity is sent this one."""
    left_out: tuple[Section, ...] = ()
    """The sections of `identity` that it answers without."""
    focus: frozenset[str] = frozenset()
    """The files that load later and that the sides differ in. A probe with no rule gets them, or it would test none."""

    def briefing(self, rule: str | None = None) -> Briefing | None:
        """Return what the agent would have of the identity, in a situation to which this rule applies."""
        if self.identity is None:
            return None
        return Briefing(self.identity, self.subject.loader, self._files_for(rule), self.left_out)

    def system(self, rule: str | None = None) -> Briefing | None:
        return self.briefing(rule) if self.subject.is_given_identity or self.always_in_prompt else None

    def _files_for(self, rule: str | None) -> frozenset[str]:
        """A rule that this side lacks calls for the file that had it, which may say something else now."""
        versions = [each for each in (self.identity, self.judged_against) if each and each.project]
        found = [(each, quote) for each in versions if rule and (quote := quote_of(rule, each.text))]
        if not found:
            return self.focus
        return frozenset().union(*(files_for(quote, each, self.subject.loader) for each, quote in found))

    def slot(self, item: str, repeat: int) -> Slot:
        return Slot(self.subject.name, self.variant, item, repeat)

    def slots(self, item: str, repeats: Iterable[int]) -> list[Slot]:
        return [self.slot(item, repeat) for repeat in repeats]
