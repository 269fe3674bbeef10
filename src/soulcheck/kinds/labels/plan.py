"""`kind: labels`: the same fixtures under each vocabulary, paired against the first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from soulcheck.judging.questions import digest_of
from soulcheck.kinds.labels.scores import Scores
from soulcheck.kinds.labels.spec import LabelsSpec
from soulcheck.kinds.plan import Conclusion, Conversation, Past, Plan, Script, Unit
from soulcheck.records import Gate, Item, Slot
from soulcheck.results.labels import WordingResult
from soulcheck.spec.endpoint import fill_text
from soulcheck.stats.labels import WORTH_FINDING, fixtures_needed
from soulcheck.store.evidence import Evidence


class LabelsPlan(Plan[LabelsSpec]):
    def items(self) -> list[Item]:
        return [
            Item(item=each.id, turns=(each.text,), version=digest_of([each.text, each.gold]), family=each.gold)
            for each in self.spec.fixtures
        ]

    def units(self) -> Iterator[Unit]:
        # Variants take turns, so that a cutoff leaves pairs, and a vocabulary that is rejected is rejected early.
        spec = self.spec
        for repeat, fixture, variant in product(range(1, spec.repeats + 1), spec.fixtures, spec.variants):
            words = spec.words(variant)
            parts = {"text": fixture.text, "labels": list(words.values())}
            turns = (fill_text(spec.prompt or "{text}", parts),)
            values = {**parts, "vocabulary": None if variant == spec.reference else words}
            for subject in spec.subjects:
                slot = Slot(subject.name, variant, fixture.id, repeat)
                # No schema is sent: one that lists the words would force the adherence that is being measured.
                yield Unit.of(Conversation(subject, slot, system=None, driver=Script(turns), values=values))

    def conclude(self, evidence: Evidence, gates: Mapping[str, Gate], past: Past) -> Conclusion:
        results = [each for subject in self.spec.subjects for each in Scores(self.spec, subject, evidence).results()]
        conclusion = Conclusion.of(results, list(_findings(results)))
        return replace(conclusion, unfinished=conclusion.unfinished or next(_without_any_label(results), None))

    def warnings(self) -> list[str]:
        spec, found = self.spec, super().warnings()
        if (targets := sum(each.gold == spec.target for each in spec.fixtures)) < (needed := fixtures_needed()):
            found.append(
                f"Too few target fixtures: {targets} can show only a large effect. "
                f"It takes about {needed} to find a change in recall of {WORTH_FINDING:.0%}, and repeats do not help."
            )
        if spec.repeats % 2 == 0:
            found.append("With an even number of repeats a fixture can tie, which is unscorable. Use an odd number.")
        if spec.changed(spec.reference) and any(each.url for each in spec.subjects):
            found.append(f"An endpoint gets no vocabulary for {spec.reference}, so those words must be its own.")
        same = [variant for variant in list(spec.variants)[1:] if not spec.changed(variant)]
        return found + [f"{variant} has the reference's words, so any difference is noise." for variant in same]


def _without_any_label(results: Sequence[WordingResult]) -> Iterator[str]:
    """A subject that gave no label under any wording was not measured, whatever its recall."""
    for subject in dict.fromkeys(result.subject for result in results):
        if all(result.omitted == 1 for result in results if result.subject == subject):
            yield f"{subject} gave no label under any wording, so nothing was measured"


def _findings(results: Sequence[WordingResult]) -> Iterator[str]:
    for result in results:
        where = f"{result.subject} under {result.variant}"
        if result.omitted == 1:
            yield f"{where} gave no label at all. If it is an endpoint, check its `path`."
        for guard in result.guards:
            if guard.verdict == "higher" and guard.delta:
                yield f'{where}: the guard "{guard.name}" rose by {guard.delta * 100:.0f} points.'
