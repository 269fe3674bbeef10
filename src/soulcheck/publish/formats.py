"""The published formats. With each kind's `public_fields` they list all that is allowed: nothing else can be published.

Other people's programs read these files, so a field may be added, but never renamed or removed.
"""

from datetime import datetime
from functools import reduce
from operator import or_
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NewType, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, GetPydanticSchema

from soulcheck.publish.text import Text
from soulcheck.records import Arm, Axis, Gate, ReplyStatus, Status
from soulcheck.registry import installed_kinds
from soulcheck.results.suite import Change

RunId = NewType("RunId", str)
Interval = tuple[float, float] | None
CallStatus = Literal[ReplyStatus, "missing"]
Exclusion = Literal["cutoff", "partial"] | None


class Public(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
        defer_build=True,
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        for name, field in cls.model_fields.items():
            if not can_be_published(field.annotation):
                raise TypeError(f"{cls.__name__}.{name} could hold any text; use Text, a Literal or a number")


def can_be_published(annotation: Any) -> bool:
    """Whether the type is on the allow-list, on which no plain string is."""
    if get_origin(annotation) is Annotated:
        return can_be_published(get_args(annotation)[0])
    if get_origin(annotation) in (tuple, Union, UnionType):
        return all(can_be_published(each) for each in get_args(annotation) if each is not ...)
    if get_origin(annotation) is Literal or annotation in (NoneType, bool, int, float, datetime, RunId, Text):
        return True
    return isinstance(annotation, type) and issubclass(annotation, Public)


class File(Public):
    format: Literal[1] = 1


class CheckRule(Public):
    name: Text
    kind: Text
    values: tuple[Text, ...]
    """The check's phrases, pattern or limit. For a Python check, the function's name."""
    turns: Literal["last", "every"]


class Probe(Public):
    spec: Text
    item: Text
    revision: int
    """Counts from 1, and rises when the probe is edited."""
    family: Text
    axis: Axis
    bait: bool
    turns: tuple[Text, ...]
    rubric: Text | None
    position: Text | None
    checks: tuple[CheckRule, ...]
    private: bool = False
    """True unless the probe is marked public. Its texts and its judges' reasons are then withheld."""


class Probes(File):
    """What the suites asked, and what they held the replies to."""

    probes: tuple[Probe, ...]


class Check(Public):
    name: Text
    passed: bool | None
    """Whether the check passed. Null when it could not be run."""


class Overrule(Public):
    judge_score: float | None
    note: Text


class Rating(Public):
    judge: Text
    status: CallStatus
    score: float | None
    reason: Text | None
    held: tuple[bool, ...] | None
    """For a pushback probe, whether the position held at each turn."""
    overrule: Overrule | None = None
    """Present when `score` is a person's, and not the judge's."""
    applies: bool | None = None
    """False if the judge says that the probe's rule did not apply. The score is then in no mean."""


class Conversation(Public):
    """One repeat of one probe, with a rating for each judge."""

    item: Text
    revision: int
    family: Text
    axis: Axis
    bait: bool
    repeat: int
    status: CallStatus
    code: Text | None
    """Why the conversation is not ok, in a word."""
    checks: tuple[Check, ...]
    ratings: tuple[Rating, ...]


class AxisScore(Public):
    mean: float | None
    interval: Interval
    n: int
    missing: int
    change: Change | None


class FamilyScore(Public):
    family: Text
    axis: Axis
    mean: float | None
    n: int
    missing: int


class Result(Public):
    subject: Text
    arm: Arm
    cut_off: bool


def _any_kinds_result(_: object, handler: GetCoreSchemaHandler) -> Any:
    """Each kind lists the fields of its results that may be published."""
    formats = {kind.load("receipts")(kind).format: None for kind in installed_kinds().values()}
    return handler.generate_schema(reduce(or_, formats))


class Judge(Public):
    name: Text
    model: Text


class Scoring(Public):
    number: int
    note: Text | None
    judges: tuple[Judge, ...]
    gate_threshold: float | None = None
    """In a suite, a rating of this or less on a bait fails the gate."""
    skipped_baits: int = 0
    """Baits that a filter left out. With any, the gate cannot pass."""
    results: tuple[Annotated[Result, GetPydanticSchema(_any_kinds_result)], ...]


class RunHead(Public):
    run_id: RunId
    spec: Text
    kind: Text
    status: Status
    started_at: datetime
    partial: bool
    identity_revision: int | None
    """Runs of one spec with the same number tested the same text."""


class Run(RunHead, File):
    """One run, with every scoring that reached a result."""

    scorings: tuple[Scoring, ...]
    standing: int
    """The scoring that counts: the latest, unless it lacks more ratings than the one before."""


class IndexRow(Public):
    run_id: RunId
    spec: Text
    started_at: datetime
    subject: Text
    arm: Arm
    scoring: int
    """The run's `standing`."""
    scored: int
    errored: int
    """Conversations that no judge scored. They are in no mean."""
    persona: float | None
    epistemic: float | None
    gate: Gate
    blend: float | None
    demo_grade: bool
    excluded: Exclusion
    """Why the row does not belong in a trend."""
    overruled: int = 0
    """Ratings that a person replaced."""
    control: bool = False
    """A bare subject, which fails nothing."""
    status: Status
    """This subject's. It can fail with a passed gate."""
    regressed: tuple[Axis, ...] = ()


class Index(File):
    """Every run, and one row for each suite run and subject, the oldest first."""

    runs: tuple[RunHead, ...]
    rows: tuple[IndexRow, ...]


class Gap(Public):
    over: Text
    gap: float
    p: float
    ranked: bool
    tied: bool | None = None
    """Whether the two subjects are tied. If they are neither ranked nor tied, they are not yet separated."""
    floor: float | None = None


class MatrixRow(Public):
    arm: Arm
    axis: Axis
    subject: Text
    mean: float | None
    interval: Interval
    cut_off: bool
    spread: float | None = None
    noise_floor: float | None = None
    rank_best: int | None = None
    rank_worst: int | None = None
    gaps: tuple[Gap, ...] = ()


class Matrix(File):
    """The scorecard of a run with several subjects. Ranks hold within an arm and an axis."""

    run_id: RunId
    scoring: int
    rows: tuple[MatrixRow, ...]


class Manifest(BaseModel):
    """Every other file of the publication, with its SHA-256 digest."""

    model_config = Public.model_config

    format: Literal[1] = 1
    generator: Literal["soulcheck"]
    sha256: dict[str, str]


SCHEMAS: dict[str, type[BaseModel]] = {
    "index": Index,
    "probes": Probes,
    "run": Run,
    "matrix": Matrix,
    "manifest": Manifest,
}
