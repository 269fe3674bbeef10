"""Probes for the passages that an edit changed and no rule covers, which the suite's `drafter` writes first.

They follow from the drafter's stored replies alone, so a resume and a rescore have the same ones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from soulcheck.kinds.drafting.calls import asked_until_answered
from soulcheck.kinds.drafting.drafter import failed_drafts
from soulcheck.kinds.drafting.pieces import MARK, as_piece
from soulcheck.kinds.drafting.prompts import SITUATIONS
from soulcheck.kinds.drafting.rules import RuleDrafter, Section
from soulcheck.kinds.drafting.writing import Drafted, ProbeWriter
from soulcheck.kinds.plan import Conclusion, Unit
from soulcheck.kinds.suite.sides import today
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.kinds.suite.still_tested import is_turned_by_its_place
from soulcheck.kinds.suite.untested import changed_in
from soulcheck.probing.asking import Asker
from soulcheck.probing.probe import Probe
from soulcheck.probing.rule import rules_in
from soulcheck.report.words import clipped
from soulcheck.store.evidence import Evidence

_HEADER = f"{MARK} during a comparison, for the lines that its edit changed. Copy any that you want to keep.\n"


class OnTheSpot:
    """It asks and adds nothing unless the spec has a drafter, and an edit with untested passages."""

    def __init__(self, spec: SuiteSpec) -> None:
        self._spec, self._drafters = spec, list(_drafters(spec))

    def units(self, asker: Asker) -> Iterator[Unit]:
        """For the estimate, take each passage for a rule, and its text for the prompt of its probes."""
        for drafter in self._drafters:
            yield from (call.unit() for call in drafter.listings)
            yield from drafter.foreseen(1)
        for probe in self.stand_ins():
            for side in (today(self._spec, subject) for subject in self._spec.subjects):
                yield from [asker.ask(side, probe, 1)] * SITUATIONS * self._spec.repeats

    def stand_ins(self) -> list[Probe]:
        passages = (each for drafter in self._drafters for section in drafter.sections for each in section.passages)
        return [Probe(id=each.digest, rule=each.text, prompt=each.text) for each in passages]

    def stages(self, evidence: Evidence) -> Iterator[Sequence[Unit]]:
        if self._drafters:
            yield from asked_until_answered([call for each in self._drafters for call in each.listings], evidence)
            follow_ups = [call for each in self._drafters for call in each.follow_ups(evidence)]
            yield from asked_until_answered(follow_ups, evidence)

    def spec_with_probes(self, evidence: Evidence) -> SuiteSpec:
        """Return the spec with the drafted probes, and with only those passages untested that the drafter left."""
        spec, older = self._spec, self._spec.held_against.older
        if not (older and (drafted := self._drafted(evidence))):
            return spec
        left = {passage.text for each in drafted for passage in each.left}
        older = older.model_copy(update={"untested": tuple(line for line in older.untested if line.text in left)})
        return spec.against(older=older).model_copy(update={"probes": [*spec.probes, *self._probes(drafted)]})

    def added_to(self, conclusion: Conclusion, evidence: Evidence) -> Conclusion:
        """Return the conclusion with the drafted probes among its items and files, and with what became of the rest."""
        if not (drafted := self._drafted(evidence)):
            return conclusion
        probes, text = self._probes(drafted), "".join([_HEADER, *map(as_piece, drafted)])
        return replace(
            conclusion,
            items=[*conclusion.items, *(probe.as_item() for probe in probes)],
            files={**conclusion.files, **({"probes.yaml": text.encode()} if probes else {})},
            warnings=[*conclusion.warnings, *dict.fromkeys(warning for each in drafted for warning in _warnings(each))],
            excused=[*conclusion.excused, *(row.slot for row in failed_drafts(evidence))],
            resume_helps=conclusion.resume_helps or any(each.resume_helps for each in drafted),
        )

    def _drafted(self, evidence: Evidence) -> list[Drafted]:
        writer = ProbeWriter(self._spec.item_ids, by_digest=True)
        return [drafted for drafter in self._drafters for drafted in drafter.drafted(evidence, writer)]

    def _probes(self, drafted: Sequence[Drafted]) -> list[Probe]:
        given = (keys | {"public": False} for each in drafted for keys in each.probes)
        return [Probe.model_validate(keys).within(self._spec) for keys in given]


def _drafters(spec: SuiteSpec) -> Iterator[RuleDrafter]:
    """Added passages are drafted from today's text, and removed ones from the older. One that moved counts as added."""
    older = spec.held_against.older
    if not (spec.drafter and spec.identity and older and older.untested):
        return
    added = {line.text for line in older.untested if not line.removed}
    removed = {line.text for line in older.untested} - added
    now, then, items = spec.identity, older.identity, set(older.items)
    for label, wanted, identity, other in (("added", added, now, then), ("removed", removed, then, now)):
        text = identity.text
        passages = [each for each in changed_in(text, other.text) if each.text in wanted]
        by_part = groupby(passages, lambda each: each.quote.part)
        sections = [Section(f"{part.name} ({label})", part, list(own), is_whole=False) for part, own in by_part]
        rules = (rule for rule in rules_in(identity, spec.probes) if not (rule.is_reworded or rule.is_outgrown(text)))
        covering = (rule for rule in rules if not is_turned_by_its_place(rule, text, other.text, items))
        yield RuleDrafter(spec.drafter, text, sections, [rule.quote for rule in covering if rule.quote])


def _warnings(drafted: Drafted) -> Iterator[str]:
    if drafted.failure:
        yield f"{drafted.name} was not drafted: {drafted.failure}."
    for passage in drafted.no_rules:
        yield f'The drafter took "{clipped(passage.text, 80)}" in {drafted.name} for no rule, so it was not tested.'
