"""The sides of a bisection: each revision, and the culprit with one section reverted."""

from functools import cache

from soulcheck.identity.edits import reverting_each
from soulcheck.kinds.bisect.rounds import Version
from soulcheck.kinds.bisect.spec import BisectSpec
from soulcheck.probing.side import Side


class Sides:
    def __init__(self, spec: BisectSpec) -> None:
        self._subject, self._revisions = spec.subjects[0], spec.revisions
        self.reverts = cache(self._reverts)

    def of(self, version: Version) -> Side:
        """Every side is judged against the good revision's text, so that the judge is the same throughout."""
        revision = self._revisions[version.place]
        variant, text = (revision.commit or "uncommitted")[:12], revision.text
        if version.reverted is not None:
            variant, text = f"{variant} reverting {version.reverted}", self.reverts(version.place)[version.reverted]
        variant = f"screen {variant}" if version.apart else variant
        return Side(self._subject, variant, text, judged_against=self._revisions[0].text, varied=True)

    def _reverts(self, edit: int) -> dict[str, str]:
        """For each section that the edit changed, the text with that section as it was before."""
        return reverting_each(self._revisions[edit - 1].text, self._revisions[edit].text)
