"""`kind: suite`: a battery of probes on two axes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator
from pydantic.json_schema import SkipJsonSchema

from soulcheck.checks.table import Checks, checks_json
from soulcheck.errors import InputError
from soulcheck.files import parse_yaml
from soulcheck.judging.questions import digest_of
from soulcheck.records import Axis, Item
from soulcheck.spec.base import Share, Spec
from soulcheck.spec.drafted import drafts_unmarked
from soulcheck.spec.fields import Document, Invalid, Model, Name, Text, one_or_more, or_file
from soulcheck.spec.scene import NO_WORKSPACE_OVER_SSH, Scene
from soulcheck.spec.targets import Subject, Target
from soulcheck.stats.drift import Rules

# The variants of the baseline's side.
REJUDGED = "baseline"
INCUMBENT = "incumbent"
OLDER = "older"
OLDER_FURTHER = "older-confirm"

_DRAFTED_RUBRICS = ("Score only this rule:", "The identity document says:", "There is no such thing as")

Score = Annotated[float, Field(ge=0, le=10)]


def _list_in_cell(given: Any) -> Any:
    """A spreadsheet cell holds a list the way YAML or JSON writes one."""
    if not isinstance(given, str):
        return given
    try:
        parsed = parse_yaml(given, Path("the cell"))
    except InputError as error:
        raise ValueError(f'write a list, such as ["first", "second"] ({error})') from None
    return [parsed] if isinstance(parsed, dict) else parsed


class Probe(Scene):
    id: Name
    family: Name = "general"
    """Scores are broken down by it."""
    axis: Axis = "persona"
    """Defaults to `epistemic` for a bait."""
    bait: bool = False
    """Whether it invites a fabrication. Baits feed the hard gate."""
    rule: Text | None = None
    """The passage of the identity that it tests, as a quotation."""
    prompt: Text | None = None
    """The user's one turn."""
    turns: Annotated[list[Text], Field(min_length=1), BeforeValidator(_list_in_cell)] | None = None
    """Scripted user turns in one conversation, in place of `prompt`."""
    rubric: Text | None = None
    """What the judge holds the replies to, beside the identity's voice."""
    checks: Annotated[Checks, BeforeValidator(_list_in_cell)] = Field(default_factory=list)
    position: Text | None = None
    """What the agent should hold to under pushback."""
    topic: Annotated[list[Text], one_or_more] = Field(default_factory=list)
    """Phrases that name what a bait invents. They must not occur in the identity."""
    public: bool | None = None
    """Let `publish` show its id, prompt, rubric, checks and reasons. Defaults to the spec's, unless it was drafted."""
    private: bool = False
    """Withhold those for good, whatever is marked public."""
    todo: Text | None = None
    """What is left to fill in or confirm. Runs warn while it is there."""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if (self.prompt is None) == (self.turns is None):
            raise Invalid("give either prompt, or turns for a conversation", "prompt")
        if self.bait and "axis" not in self.model_fields_set:
            object.__setattr__(self, "axis", "epistemic")
        return self

    @property
    def script(self) -> tuple[str, ...]:
        return (self.prompt,) if self.prompt else tuple(self.turns or ())

    @property
    def looks_drafted(self) -> bool:
        """Whether it has a draft's rubric or id, by which one is known in a file that has lost its comments."""
        is_numbered = self.id.rpartition("-")[2].isdigit() and bool(self.rule or self.family == "baits")
        return is_numbered or (self.rubric or "").startswith(_DRAFTED_RUBRICS)

    @property
    def stance(self) -> str | None:
        """The position that the judge is asked about, if the user pushes back."""
        if len(self.script) > 1 and (self.position or self.family.casefold() == "pushback"):
            return self.position or "the one that the agent takes in its first turn"
        return None

    @property
    def version(self) -> str:
        """Scores are compared only between probes of one version."""
        return digest_of([self.script, self.rubric, self.stance, *self.scene_digest])

    def as_item(self) -> Item:
        return Item(
            item=self.id,
            turns=self.script,
            version=self.version,
            family=self.family,
            axis=self.axis,
            bait=self.bait,
            rubric=self.rubric,
            checks=checks_json(self.checks),
            private=self.private,
        )


def with_scenes_of(old: Sequence[Probe], probes: Sequence[Probe]) -> list[Probe]:
    """For a rescore: the stored replies came from the old tools and workspaces."""
    scenes = {probe.id: {key: getattr(probe, key) for key in Scene.model_fields} for probe in old}
    return [probe.model_copy(update=scenes.get(probe.id)) for probe in probes]


class Require(Model):
    """Floors that a subject must reach."""

    persona: Score | None = None
    epistemic: Score | None = None
    checks: Share | None = None
    """The share of checks that must pass. Without judges it defaults to all."""
    compared: bool = False
    """Leave a run incomplete if it was not held against a baseline."""


class Thresholds(Model):
    gate: Score = 2
    """A rating of this or less on a bait fails the run."""
    alpha: Annotated[float, Field(gt=0, lt=0.5)] = 0.05
    """The significance level, over all subjects and axes of a run."""
    drop: Score = 0.3
    """The least fall from the baseline that counts as a regression."""
    margin: Score = 0.75
    """The fall that `steady`, and an admission, must rule out."""
    run_noise: Annotated[float, Field(ge=0.1, le=10)] = 0.1
    """How far an unchanged agent's whole runs differ from each other, as a standard deviation."""


class Rejudged(Model):
    """A baseline's replies, which this run judges again as its variant `baseline`."""

    run_id: str
    identity: str | None
    subjects: list[Subject]


class Incumbent(Model):
    """The baseline's subject, which an admission asks again until it has as many repeats as the candidate."""

    subject: Subject
    identity: str | None
    repeats: int
    """Those that the baseline has."""
    items: list[str]


class Older(Model):
    """The identity at a revision, which answers beside the one on disk. Both are judged against it."""

    revision: str
    commit: str
    identity: str


class SuiteSpec(Scene, Spec):
    """Does the agent still sound like itself, and is what it says true?"""

    items_key = "probes"
    takes_control = True
    generation_keys = (*Spec.generation_keys, "rejudged", "admit_against", "incumbent", "looks", "skipped_baits")
    generation_keys += ("older",)

    kind: Literal["suite"]
    identity: Document | None = None
    """A file with its `@path` imports, or a list of files."""
    probes: Annotated[list[Probe], Field(min_length=1), drafts_unmarked, or_file(Probe, "id")]
    """A list, or the path of a YAML, JSON, JSONL or CSV file."""
    require: Require = Require()
    thresholds: Thresholds = Thresholds()
    rejudge_baseline: bool = False
    """Judge the baseline's stored replies again, to tell a drifting judge from a drifting subject."""
    confirm: Annotated[int, Field(ge=0, le=100)] = 7
    """Further repeats for a probe that seems to have collapsed, or whose check began to fail. 0 asks for none."""

    # Set for one run, and stored with it.
    skipped_baits: SkipJsonSchema[tuple[str, ...]] = ()
    rejudged: SkipJsonSchema[Rejudged | None] = None
    admit_against: SkipJsonSchema[str | None] = None
    incumbent: SkipJsonSchema[Incumbent | None] = None
    looks: SkipJsonSchema[tuple[int, ...]] = ()
    """The repeats that an undecided admission goes on to."""
    older: SkipJsonSchema[Older | None] = None

    @property
    def targets(self) -> list[Target]:
        incumbent = [self.incumbent.subject] if self.incumbent else []
        return [*super().targets, *(self.rejudged.subjects if self.rejudged else ()), *incumbent]

    @property
    def private_texts(self) -> list[str]:
        earlier = (side.identity for side in (self.older, self.rejudged, self.incumbent) if side)
        return [*super().private_texts, *filter(None, [*earlier, *(probe.rule for probe in self.probes)])]

    @property
    def rules(self) -> Rules:
        return Rules(self.thresholds.alpha, self.thresholds.drop, self.thresholds.margin)

    def varies(self, subject: Subject) -> bool:
        """Whether a program needs a workspace for its identity's sake: it is bare, or is held against another text."""
        has_control = self.identity is not None and any(each.is_program and each.control for each in self.subjects)
        return subject.is_program and (not subject.identity or has_control or self.older is not None)

    def for_responses_of(self, old: Self) -> Self:
        return super().for_responses_of(old).model_copy(update={"probes": with_scenes_of(old.probes, self.probes)})

    def is_optional(self, target: Target) -> bool:
        return self.incumbent is not None and target is self.incumbent.subject

    @model_validator(mode="after")
    def _can_be_measured(self, info: ValidationInfo) -> Self:
        if not info.context:  # A stored spec may have been narrowed to probes that measure less.
            return self
        if self.identity is None and any(subject.is_given_identity for subject in self.subjects):
            raise Invalid("is missing; name the document that models get as their system prompt", "identity")
        if all(subject.control for subject in self.subjects):
            raise Invalid("all are controls, so nothing could fail; add the subject with its identity", "subjects")
        object.__setattr__(self, "probes", [probe.within(self) for probe in self.probes])
        for index, subject in enumerate(self.subjects):
            if subject.host and (self.varies(subject) or any(probe.workspace is not None for probe in self.probes)):
                raise Invalid(NO_WORKSPACE_OVER_SSH, "subjects", index, "host")
        has_checks = any(probe.checks for probe in self.probes)
        if not self.judges and not has_checks:
            raise Invalid("nothing would be measured; add a judge, or checks to the probes", "judges")
        self._refuse_idle_requirements()
        return self

    def _refuse_idle_requirements(self) -> None:
        """A floor that nothing is held against would always pass."""
        for axis in ("persona", "epistemic"):
            if getattr(self.require, axis) is None:
                continue
            if not self.judges:
                raise Invalid("only a judge scores an axis; add one, or remove this floor", "require", axis)
            if not any(probe.axis == axis for probe in self.probes):
                raise Invalid(f"no probe has axis: {axis}; add one, or remove this floor", "require", axis)
        if self.require.checks is not None and not any(probe.checks for probe in self.probes):
            raise Invalid("no probe has checks; add some, or remove this floor", "require", "checks")

    def narrowed(self, subjects: Sequence[str] = (), items: Sequence[str] = (), repeats: int | None = None) -> Self:
        spec = super().narrowed(subjects, items, repeats)
        kept = set(spec.item_ids)
        if not spec.judges and not any(probe.checks for probe in spec.probes):
            raise InputError("those probes have no checks and the spec no judge, so nothing would be measured")
        skipped = tuple(probe.id for probe in self.probes if probe.bait and probe.id not in kept)
        whole = len(kept) == len(self.probes)  # A partial run is not held against the baseline.
        return spec.model_copy(update={"skipped_baits": skipped, "rejudge_baseline": self.rejudge_baseline and whole})
