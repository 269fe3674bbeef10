"""What a command holds one run of a suite against, beside or in place of its baseline's stored scores."""

from typing import Any

from soulcheck.identity.document import Identity
from soulcheck.records import Response
from soulcheck.results.suite import Line
from soulcheck.spec.documents import Document
from soulcheck.spec.fields import Model
from soulcheck.spec.targets import Subject


class Older(Model):
    """The identity at a revision, which answers beside the one on disk."""

    revision: str
    commit: str | None
    identity: Document
    items: tuple[str, ...] = ()
    """The ids of today's probes that the revision had too."""
    untested: tuple[Line, ...] = ()
    """The passages that the edit changed, and that no rule covers."""
    deleted: tuple[str, ...] = ()
    """The rules that it deleted together with their probes."""
    unreachable: tuple[str, ...] = ()
    """The files to which it gave patterns that match nothing. A probe would still be given such a file."""


class Rejudged(Model):
    """A baseline's conversations, which this run judges again."""

    run_id: str
    identity: Document | None
    replies: list[Response]
    whole: bool = True
    """False if only the probes whose rubric or checks changed are here."""
    unjudged: frozenset[str] = frozenset()
    """The probes whose replies are only checked again."""

    @property
    def judged(self) -> set[str]:
        return {row.item for row in self.replies} - self.unjudged


class Reusable(Model):
    """One conversation of a bare subject in an earlier run, and the version of the model that held it."""

    version: str | None
    turns: list[Response]


class Incumbent(Model):
    """The baseline's subject, which an admission asks again until it has as many repeats as the candidate."""

    subject: Subject
    identity: Document | None
    repeats: int
    """How many repeats the baseline has."""
    items: list[str]


class HeldAgainst(Model):
    """It is stored with the run's spec, so that a resume needs neither the repository nor the same baseline."""

    older: Older | None = None
    rejudged: Rejudged | None = None
    admit_against: str | None = None
    """In an admission, the name of the baseline's subject."""
    incumbent: Incumbent | None = None
    looks: tuple[int, ...] = ()
    """The repeats that an undecided admission goes on to."""
    bare: tuple[Reusable, ...] = ()
    judged_by_rule: bool = True
    """False in a run of version 0.2, whose judges go on reading the whole document, so that its ratings stand."""
    is_filtered: bool = False
    """Whether only some probes are asked. Such a run is not held against the baseline."""

    @property
    def other_identity(self) -> Identity | None:
        """The identity of the side that can be asked beside today's."""
        return next((side.identity for side in (self.older, self.incumbent) if side), None)

    @property
    def other_items(self) -> set[str]:
        """The probes that were written for that identity."""
        return next((set(side.items) for side in (self.older, self.incumbent) if side), set())


def from_release_0_2(stored: dict[str, Any]) -> dict[str, Any]:
    """Version 0.2 stored these keys at the top of a spec, and rejudged replies as recorded subjects."""
    held = {key: stored[key] for key in HeldAgainst.model_fields if key in stored}
    if rejudged := held.get("rejudged"):
        prompts = {probe["id"]: probe["turns"] or [probe["prompt"]] for probe in stored["probes"]}
        replies = [
            {
                "subject": subject["name"],
                "variant": "baseline",
                "status": "ok",
                "prompt": prompts[row["item"]][row["turn"] - 1],
            }
            | {key: row[key] for key in ("item", "repeat", "turn", "text")}
            for subject in rejudged["subjects"]
            for row in subject["recorded"]
            if row["item"] in prompts
        ]
        held["rejudged"] = {"run_id": rejudged["run_id"], "identity": rejudged["identity"], "replies": replies}
    return {"held_against": held | {"judged_by_rule": False}} | {
        key: value for key, value in stored.items() if key not in held
    }
