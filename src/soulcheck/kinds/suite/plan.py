"""`kind: suite`: plan, gate and sum up a battery of probes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import groupby, pairwise, product

from soulcheck.identity.document import Identity
from soulcheck.kinds.plan import Conclusion, Past, Plan
from soulcheck.kinds.suite import choices
from soulcheck.kinds.suite.baseline import with_baseline_replies
from soulcheck.kinds.suite.scores import Scorer
from soulcheck.kinds.suite.sides import further, incumbent_side, older_side, today
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.kinds.suite.verdicts import conclude
from soulcheck.kinds.suite.warnings import warnings_for
from soulcheck.probing.asking import Asker
from soulcheck.probing.scenery import Scenery, conduct_warnings
from soulcheck.probing.side import Side
from soulcheck.probing.units import Unit
from soulcheck.records import Gate, Item, Judgement
from soulcheck.results.suite import FURTHER
from soulcheck.spec.targets import Subject
from soulcheck.stats.suspects import MOST_FURTHER
from soulcheck.store.evidence import Evidence
from soulcheck.store.history import History


class SuitePlan(Plan[SuiteSpec]):
    judge_sees_identity = True

    @cached_property
    def _asker(self) -> Asker:
        older = self.spec.held_against.older
        return Asker(self.spec.judges, Scenery(self.spec.identity, Identity(older.identity) if older else None))

    def spec_for_new_run(self, history: History) -> SuiteSpec:
        return with_baseline_replies(self.spec, history) if self.spec.rejudge_baseline else self.spec

    def items(self) -> list[Item]:
        return [probe.as_item() for probe in self.spec.probes]

    def units(self) -> Iterator[Unit]:
        yield from self._sweeps(0, self.spec.repeats)
        if rejudged := self.spec.held_against.rejudged:
            probes = self.spec.probe_by_id
            for slot, turns in groupby(rejudged.replies, lambda row: row.slot):
                if probe := probes.get(slot.item):
                    yield self._asker.read(list(turns), probe.model_copy(update={"checks": []}), rejudged.identity)

    def further_work(self) -> Iterator[tuple[Unit, int]]:
        spec = self.spec
        yield from ((unit, 1) for unit in self._sweeps(spec.repeats, max(spec.held_against.looks, default=0)))
        for subject, probe in product(spec.subjects, spec.probes):
            if spec.confirm and subject.recorded is None and not subject.control and (spec.judges or probe.checks):
                for side, most in zip(
                    self._sides(subject), (max(spec.confirm, MOST_FURTHER), spec.confirm), strict=False
                ):
                    yield self._asker.ask(further(side), probe, 1), most

    def stages(self, evidence: Evidence, past: Past) -> Iterator[Sequence[Unit]]:
        """The spec's repeats, then an undecided admission's later looks, then further repeats of the suspects."""
        spec = self.spec
        yield list(self.units())
        if not (spec.held_against.older or past.baseline):
            return
        for done, look in pairwise((spec.repeats, *spec.held_against.looks)):
            if not evidence.decide(choices.look(look), partial(choices.another_look, spec, evidence, past, done)):
                break
            yield list(self._sweeps(done, look))
        chosen = evidence.decide(choices.FURTHER_REPEATS, partial(choices.further_repeats, spec, evidence, past))
        sides = {(each.name, side.variant): side for each in spec.subjects for side in map(further, self._sides(each))}
        probes = spec.probe_by_id
        yield [
            self._asker.ask(sides[subject, variant], probe, repeat, judged=judged or probe.bait)
            for subject, variant, item, repeat, judged in chosen or ()
            if (probe := probes.get(item))
        ]

    def _sides(self, subject: Subject) -> list[Side]:
        return [today(self.spec, subject), *filter(None, [older_side(self.spec, subject)])]

    def _sweeps(self, done: int, repeats: int) -> Iterator[Unit]:
        """Sweep by sweep, with subjects and sides taking turns to go first, so that the time of day favours none."""
        spec, ask = self.spec, self._asker.ask
        by_subject = list(map(self._sides, spec.subjects))
        incumbent, its_side = spec.held_against.incumbent, incumbent_side(spec)
        for repeat in range(done + 1, repeats + 1):
            for index, probe in enumerate(spec.probes):
                first = (index + repeat - 1) % len(by_subject)
                for sides in by_subject[first:] + by_subject[:first]:
                    yield from (ask(side, probe, repeat) for side in sides[:: 1 if (index + repeat) % 2 else -1])
                if incumbent and its_side and repeat > incumbent.repeats and probe.id in incumbent.items:
                    yield ask(its_side, probe.model_copy(update={"checks": []}), repeat)

    def ratings_to_overrule(self, evidence: Evidence) -> Iterator[Judgement]:
        return (row for row in evidence.judgements.values() if row.variant in (None, FURTHER))

    def gate(self, evidence: Evidence) -> Mapping[str, Gate]:
        spec, repeats = self.spec, choices.repeats_asked(self.spec, evidence)
        return {each.name: Scorer(spec, today(spec, each), evidence, repeats).gate() for each in spec.subjects}

    def conclude(self, evidence: Evidence, gates: Mapping[str, Gate], past: Past) -> Conclusion:
        return conclude(self.spec, evidence, gates, past)

    def warnings(self) -> list[str]:
        spec = self.spec
        leaks = self._asker.scenery.leaks(
            [each for each in spec.subjects if spec.held_against.older or not each.identity]
        )
        return [*super().warnings(), *warnings_for(spec), *conduct_warnings(spec.subjects, spec.probes), *leaks]
