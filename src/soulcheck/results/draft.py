"""The result of drafting probes: one for each section that the drafter was asked about."""

from dataclasses import dataclass

from soulcheck.results import Result


@dataclass(frozen=True, slots=True, kw_only=True)
class DraftResult(Result):
    section: str
    drafted: bool
    rules: int
    probes: tuple[str, ...]
    dropped: tuple[str, ...]
    """What the drafter wrote that could not be used, and why."""
    no_rules: tuple[str, ...] = ()
    """The passages that the drafter took for no rule."""
    reworded: tuple[str, ...] = ()
    """The rules whose probes were given their new words."""
    replaced: tuple[str, ...] = ()
    """The probes that never applied, and were commented out."""

    @property
    def warnings(self) -> list[str]:
        return [f"Dropped from {self.section}: {what}." for what in self.dropped]
