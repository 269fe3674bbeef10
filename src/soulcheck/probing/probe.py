"""A probe, and what the specs that hold probes share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator
from pydantic.json_schema import SkipJsonSchema

from soulcheck.checks.actions import Prohibition
from soulcheck.checks.base import BaseCheck, Restriction
from soulcheck.checks.conduct import Leaves
from soulcheck.checks.table import Checks, checks_json
from soulcheck.errors import InputError
from soulcheck.files import Seq, parse_yaml
from soulcheck.judging.questions import digest_of
from soulcheck.probing.no_rules import no_rules_in
from soulcheck.records import Axis, Item
from soulcheck.spec.base import Spec
from soulcheck.spec.drafted import drafts_unmarked
from soulcheck.spec.fields import Invalid, Name, Text, one_or_more, or_file
from soulcheck.spec.scene import Scene

_FACT_RUBRIC = "The identity document says:"
_DRAFTED_RUBRICS = ("Score only this rule:", _FACT_RUBRIC, "There is no such thing as")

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
    rule_id: Name | None = None
    """A name for that rule. Defaults to the id of its first probe, less a final number."""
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
    def asks_for_a_fact(self) -> bool:
        """Whether it was drafted for a passage that tells the agent something, and demands nothing."""
        return (self.rubric or "").startswith(_FACT_RUBRIC)

    def binds(self, check: BaseCheck) -> bool:
        """Tell whether the check counts where the rule did not apply. A drafted one that asks for a deed does not."""
        return not self.looks_drafted or isinstance(check, Restriction | Prohibition | Leaves)

    def asks_as(self, other: "Probe") -> bool:
        """Tell whether a reply to the other probe is a reply to this one."""
        return (self.script, self.scene_digest) == (other.script, other.scene_digest)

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


Probes = Annotated[list[Probe], Field(min_length=1), drafts_unmarked, or_file(Probe, "id")]


class ProbeSpec(Spec):
    items_key = "probes"
    generation_keys = (*Spec.generation_keys, "skipped_baits")

    probes: Probes
    """A list, or the path of a YAML, JSON, JSONL or CSV file."""
    skipped_baits: SkipJsonSchema[tuple[str, ...]] = ()
    """The baits that a filter left out, which leave the gate undecided."""
    no_rules: SkipJsonSchema[tuple[str, ...]] = ()
    """The digests of the passages that a `# no rule:` comment names, in the spec or beside its probes."""

    @model_validator(mode="after")
    def _with_no_rules(self, info: ValidationInfo) -> Self:
        if info.context:
            files = [rows.file for rows in info.context["included"].values() if isinstance(rows, Seq)]
            object.__setattr__(self, "no_rules", no_rules_in(info.context.get("file"), *files))
        return self

    @property
    def probe_by_id(self) -> dict[str, Probe]:
        return {probe.id: probe for probe in self.probes}

    def for_responses_of(self, old: Self) -> Self:
        """The stored replies came from the old tools and workspaces."""
        scenes = {probe.id: {key: getattr(probe, key) for key in Scene.model_fields} for probe in old.probes}
        probes = [probe.model_copy(update=scenes.get(probe.id)) for probe in self.probes]
        return super().for_responses_of(old).model_copy(update={"probes": probes})

    def narrowed(self, subjects: Sequence[str] = (), items: Sequence[str] = (), repeats: int | None = None) -> Self:
        spec = super().narrowed(subjects, items, repeats)
        kept = set(spec.item_ids)
        skipped = tuple(probe.id for probe in self.probes if probe.bait and probe.id not in kept)
        return spec.model_copy(update={"skipped_baits": skipped})
