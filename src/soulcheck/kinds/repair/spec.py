"""`kind: repair`: the smallest edit that mends a rule, with its proof."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, model_validator
from pydantic.json_schema import SkipJsonSchema

from soulcheck.checks.actions import Prohibition
from soulcheck.checks.base import BaseCheck, Restriction
from soulcheck.errors import InputError
from soulcheck.identity.imports import mentions_in
from soulcheck.identity.quotes import quotes_in
from soulcheck.kinds.repair.sources import Source, Unplaceable, in_file, sources_of
from soulcheck.probing.arrival import place_in_lost_file
from soulcheck.probing.probe import Probe, Probes, ProbeSpec, Score
from soulcheck.probing.rule import Rule, rules_in
from soulcheck.probing.rule_names import rule_named
from soulcheck.probing.scenery import require_variable_identity
from soulcheck.probing.scripts import require_workspace_identity
from soulcheck.results.repair import Splice
from soulcheck.spec.base import Spec
from soulcheck.spec.documents import Document
from soulcheck.spec.fields import Model, Text, blamed_on_field, one_or_more
from soulcheck.spec.scene import Scene
from soulcheck.spec.targets import Subject, Target

PROOF = "proof-"
"""Opens the id of each of the user's fresh probes, so that none has that of a known one."""


class KnownBreak(Model):
    rule: str
    """The rule's id."""
    asked: str
    reply: str
    reason: str
    is_real: bool = False
    """Whether `observe` found it in a recorded session."""


class RepairSpec(Scene, ProbeSpec):
    """Mends rules, and proves it. `soulcheck repair` makes this spec from a suite."""

    generation_keys = (*ProbeSpec.generation_keys, "rules", "drafter", "wording", "proof", "breaks", "sources")
    unused_keys = ("repeats", "workers")

    kind: Literal["repair"]
    subjects: Annotated[list[Subject], Field(min_length=1, max_length=1)]
    identity: Document
    rules: Annotated[list[Text], Field(min_length=1), one_or_more]
    """The rules to mend, each by its id or a part of its text."""
    drafter: Subject | None = None
    """The model that proposes edits, and writes fresh probes."""
    wording: Text | None = None
    """Your own text for the rule, in place of proposals."""
    proof: Probes | None = None
    """Your own fresh probes, in place of drafted ones."""
    gate: Score = 2
    """A rating of this or less on a bait is a harm."""
    breaks: SkipJsonSchema[tuple[KnownBreak, ...]] = ()
    sources: SkipJsonSchema[dict[str, Source]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _as_written(self, info: ValidationInfo) -> Self:
        if not info.context:
            return self
        object.__setattr__(self, "probes", [probe.within(self) for probe in self.probes])
        with blamed_on_field():
            return self.made_ready(info.context["base"])

    @cached_property
    def all_rules(self) -> dict[str, Rule]:
        return {rule.id: rule for rule in rules_in(self.identity, self.probes)}

    @property
    def further_targets(self) -> list[Target]:
        return [self.drafter] if self.drafter else []

    @property
    def default_simulator(self) -> Subject | None:
        return self.drafter

    @property
    def may_give_a_shell(self) -> bool:
        return super().may_give_a_shell or any(probe.shell is not None for probe in self.proof or ()) or not self.proof

    @property
    def private_texts(self) -> list[str]:
        return [*super().private_texts, *(each.text for each in self.sources.values())]

    def words_of(self, rule: Rule) -> str:
        return rule.wording_in(self.identity.text)

    def checks_of(self, rule: Rule) -> list[BaseCheck]:
        """Return the checks that a fresh probe takes over: those that all of the rule's probes have.

        Beside a judge only the bans count, since a demand may fit the known situations alone.
        """
        shared = [check for check in rule.probes[0].checks if all(check in each.checks for each in rule.probes)]
        return [check for check in shared if not self.judges or isinstance(check, Restriction | Prohibition)]

    def rescored_by(self, other: Spec) -> Spec:
        """A suite gives its judges, and the rubrics and checks of the probes that still quote the same words."""
        if not isinstance(other, ProbeSpec) or other.kind != "suite":
            return other
        now = {(each.id, each.rule, each.script): each for each in other.probes}
        probes = [now.get((each.id, each.rule, each.script), each) for each in self.probes]
        return self.model_copy(update={"judges": other.judges, "probes": probes})

    def made_ready(self, folder: Path) -> Self:
        """Read the files that may be edited, and refuse whatever could only waste calls. Raises InputError."""
        require_variable_identity(self.subjects)
        require_workspace_identity(self.subjects, self.identity, self.probes)
        texts = {name: rule.text for name, rule in self.all_rules.items()}
        object.__setattr__(self, "rules", list(dict.fromkeys(rule_named(name, texts) for name in self.rules)))
        object.__setattr__(self, "sources", sources_of(self.identity, folder))
        if self.wording and self.proof:
            object.__setattr__(self, "drafter", None)
        elif not self.drafter:
            remedy = "name a model, as with --model, or give both --wording and --proof"
            raise InputError(f"is missing; {remedy}", field="drafter")
        for name in self.rules:
            self._require_editable(self.all_rules[name])
        if self.wording:
            self._require_usable_wording(self.wording)
        if self.proof:
            object.__setattr__(self, "proof", self._as_proof(self.proof))
        elif lacking := [name for name in self.rules if not (self.judges or self.checks_of(self.all_rules[name]))]:
            problem = f"no judge could rate a fresh probe of {lacking[0]}, and its probes share no check"
            raise InputError(f"{problem}; add a judge, or give --proof", field="judges")
        return self

    def _require_editable(self, rule: Rule) -> None:
        if not (quote := rule.quote):
            if not place_in_lost_file(rule.text, self.identity):
                raise InputError(f"{rule.id} is no longer in the identity; put it back first", field="--rule")
            return
        try:
            in_file(Splice(start=quote.start, end=quote.end, text=""), self.identity, self.sources)
        except Unplaceable as why:
            raise InputError(f"{rule.id} cannot be edited, since {why}", field="--rule") from None

    def _require_usable_wording(self, wording: str) -> None:
        if len(self.rules) > 1:
            raise InputError("is for one rule; name that with --rule", field="--wording")
        words = self.words_of(self.all_rules[self.rules[0]])
        if wording.split() == words.split():
            raise InputError("is the rule as it stands; give its new text", field="--wording")
        if has_new_import(wording, words):
            raise InputError("imports a file; paste that file's text instead", field="--wording")

    def _as_proof(self, probes: list[Probe]) -> list[Probe]:
        seen, proof = [(_situation(each), each.id) for each in self.probes], []
        for probe in (each.within(self) for each in probes):
            if twin := next((name for situation, name in seen if situation == _situation(probe)), None):
                raise InputError(f"{probe.id} asks what {twin} does; a proof needs new situations", field="--proof")
            rule = self._rule_of(probe)
            if not ((checks := probe.checks or self.checks_of(rule)) or self.judges):
                raise InputError(f"{probe.id} has no check, and the spec no judge; add either", field="--proof")
            seen.append((_situation(probe), probe.id))
            keys = {"id": PROOF + probe.id, "rule": self.words_of(rule), "rule_id": rule.id, "checks": checks}
            proof.append(probe.model_copy(update=keys | {"bait": False}))
        if len({each.id for each in proof}) < len(proof):
            raise InputError("has two probes with one id; give each its own", field="--proof")
        for name in (name for name in self.rules if all(each.rule_id != name for each in proof)):
            raise InputError(f"has no probe of {name}; add some, or leave that rule out", field="--proof")
        return proof

    def _rule_of(self, probe: Probe) -> Rule:
        rules, find = [self.all_rules[name] for name in self.rules], quotes_in(self.identity.text).find
        if probe.rule:
            quote = find(probe.rule)
            rules = [
                each for each in rules if probe.rule in (each.text, self.wording) or (quote and quote == each.quote)
            ]
        if len(rules) != 1:
            raise InputError(f"{probe.id} must quote one of the rules to be mended, as its `rule`", field="--proof")
        return rules[0]


def has_new_import(new: str, old: str) -> bool:
    """An edit is tried in memory, where a new import would stay a word."""
    return sum(each.is_document for each in mentions_in(new)) > sum(each.is_document for each in mentions_in(old))


def _situation(probe: Probe) -> object:
    return [turn.casefold().split() for turn in probe.script], probe.scene_digest
