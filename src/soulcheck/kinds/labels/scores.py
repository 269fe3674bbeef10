"""One subject's rates under each variant, and their paired changes where adherence allows."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from soulcheck.kinds.labels.reading import Vocabulary, mentions, shares
from soulcheck.kinds.labels.spec import OMITTED, LabelsSpec
from soulcheck.records import Slot
from soulcheck.results.labels import Confusion, Labelled, Rate, Reading, WordingResult, WordingVerdict
from soulcheck.spec.targets import Subject
from soulcheck.stats.labels import ALPHA, WORTH_FINDING, Flips, fixtures_needed
from soulcheck.stats.means import TOLERANCE
from soulcheck.stats.multiple import holm
from soulcheck.stats.rates import wilson
from soulcheck.store.evidence import Evidence


@dataclass(frozen=True)
class _Measure:
    """Something that is true or false of each fixture of one gold class, or of all."""

    name: str
    gold: str | None
    holds: Callable[[Labelled], bool]

    def over(self, fixtures: Sequence[Labelled]) -> dict[str, bool]:
        return {each.item: self.holds(each) for each in fixtures if self.gold in (None, each.gold)}


class Scores:
    def __init__(self, spec: LabelsSpec, subject: Subject, evidence: Evidence) -> None:
        self._spec, self._subject, self._evidence = spec, subject, evidence
        self._fixtures = {variant: self._labelled(variant) for variant in spec.variants}
        self._answered = {variant: [each for each in rows if each.tokens] for variant, rows in self._fixtures.items()}
        self._recall = _Measure("recall", spec.target, _is_right)

    def results(self) -> list[WordingResult]:
        guards = [_Measure(each.label, each.gold, partial(mentions, name=each.predicted)) for each in self._spec.guards]
        guards.append(_Measure(OMITTED, None, lambda fixture: fixture.outcome == "omitted"))
        recalls, guarded = self._rates([self._recall]), self._rates(guards)
        return [self._result(variant, recalls[variant][0], guarded[variant]) for variant in self._spec.variants]

    def _labelled(self, variant: str) -> list[Labelled]:
        vocabulary, labelled = Vocabulary(self._spec, variant), []
        for fixture in self._spec.fixtures:
            slots = (Slot(self._subject.name, variant, fixture.id, n + 1) for n in range(self._spec.repeats))
            replies = {slot.repeat: said for slot in slots if (said := self._evidence.reply(slot))}
            labelled.append(vocabulary.label(fixture, replies))
        return labelled

    def _adherence(self, variant: str) -> tuple[float | None, float | None]:
        fixtures, changed = self._answered[variant], self._spec.changed(variant)
        return _share(fixtures, "offered"), _share([each for each in fixtures if each.gold in changed], "offered")

    def _lapse(self, variant: str) -> str | None:
        """How this variant, or else the reference, fell short of the adherence that a delta needs."""
        least = self._spec.min_adherence
        for name in (variant, self._spec.reference):
            for value, where in zip(self._adherence(name), ("", " on the classes whose word it changed"), strict=True):
                if value is not None and value < least - TOLERANCE:
                    whose = f"the reference, {name}," if name != variant else name
                    return f"adherence to {whose} is {value:.1%}{where}, under {least:.1%}"
        return None

    def _flips(self, measure: _Measure, variant: str) -> Flips:
        before, after = (measure.over(self._answered[name]) for name in (self._spec.reference, variant))
        return Flips.of((before[item], after[item]) for item in before.keys() & after.keys())

    def _rates(self, measures: Sequence[_Measure]) -> Mapping[str, list[Rate]]:
        """Return each variant's rates. The given measures, under all variants, are one family of tests."""
        rates: dict[str, list[Rate]] = {variant: [] for variant in self._spec.variants}
        tests: dict[tuple[str, int], Flips] = {}
        for variant, found in rates.items():
            verdict: WordingVerdict = "uninterpretable" if self._lapse(variant) else "inconclusive"
            if variant == self._spec.reference:
                verdict = "reference"
            for index, measure in enumerate(measures):
                found.append(_rate(measure, self._answered[variant], verdict))
                if verdict == "inconclusive" and (flips := self._flips(measure, variant)).n:
                    tests[variant, index] = flips
        for ((variant, index), flips), p in zip(tests.items(), holm([each.p for each in tests.values()]), strict=True):
            verdict = "inconclusive" if p > ALPHA else "higher" if flips.delta > 0 else "lower"
            tested = replace(rates[variant][index], verdict=verdict, delta=flips.delta, interval=flips.interval, p=p)
            rates[variant][index] = tested
        return rates

    def _reason(self, variant: str, recall: Rate) -> tuple[str, int | None]:
        """Why recall has its verdict, and the target fixtures that are needed if there were too few."""
        if lapse := self._lapse(variant):
            return lapse, None
        if recall.verdict == "reference":
            return "the others are held against it", None
        flips = self._flips(self._recall, variant)
        if not flips.n:
            return "no target fixture was answered under both it and the reference", None
        reason = f"{flips.gained} gained and {flips.lost} lost of {flips.n} target fixtures"
        needed = fixtures_needed((flips.gained + flips.lost) / flips.n, len(self._spec.variants) - 1)
        ruled_out = max(map(abs, flips.interval)) < WORTH_FINDING
        if recall.verdict != "inconclusive" or ruled_out or needed <= flips.n:
            return reason, None
        return f"{reason}; too few, as it takes about {needed} to find a change of {WORTH_FINDING:.0%}", needed

    def _result(self, variant: str, recall: Rate, guards: Sequence[Rate]) -> WordingResult:
        spec, fixtures, answered = self._spec, self._fixtures[variant], self._answered[variant]
        cut_off, cause = self._evidence.missing_cause({self._subject.name}, set(self._spec.item_ids))
        # A run that an endpoint stopped has no row at all for the calls that it never made.
        unanswered = (len({t.repeat for t in row.tokens}) < spec.repeats for v in self._fixtures.values() for row in v)
        cause = (cause or f"{self._subject.name} was not asked everything") if any(unanswered) else None
        accuracy = _rate(_Measure("accuracy", None, _is_right), answered, "inconclusive")
        adherence, on_changed = self._adherence(variant)
        reason, needed = self._reason(variant, recall)
        cells = Counter((each.gold, each.outcome, each.predicted) for each in fixtures)
        return WordingResult(
            subject=self._subject.name,
            arm=self._subject.arm,
            cut_off=cut_off and cause is not None,
            cause=cause,
            variant=variant,
            target=spec.target,
            verdict=recall.verdict,
            reason=reason,
            adherence=adherence,
            adherence_changed=on_changed,
            recall=recall.rate,
            recall_interval=recall.rate_interval,
            delta=recall.delta,
            interval=recall.interval,
            p=recall.p,
            accuracy=accuracy.rate,
            accuracy_interval=accuracy.rate_interval,
            offered=adherence,
            reverted=_share(answered, "reverted"),
            off_menu=_share(answered, "off_menu"),
            omitted=_share(answered, "omitted"),
            unscorable=sum(each.outcome == "unscorable" for each in answered),
            n=len(answered),
            n_target=recall.n,
            missing=len(fixtures) - len(answered),
            fixtures_needed=needed,
            guards=tuple(guards),
            confusions=tuple(
                Confusion(gold=gold, outcome=outcome, predicted=predicted, fixtures=count)
                for (gold, outcome, predicted), count in cells.items()
            ),
            fixtures=tuple(fixtures),
        )


def _is_right(fixture: Labelled) -> bool:
    return fixture.predicted == fixture.gold


def _share(fixtures: Sequence[Labelled], reading: Reading) -> float | None:
    parts = [shares(fixture.tokens, "reading")[reading] for fixture in fixtures]
    return float(sum(parts) / len(parts)) if parts else None


def _rate(measure: _Measure, fixtures: Sequence[Labelled], verdict: WordingVerdict) -> Rate:
    outcomes = measure.over(fixtures).values()
    hits, n = sum(outcomes), len(outcomes)
    rate, bounds = (hits / n, wilson(hits, n)) if n else (None, None)
    return Rate(name=measure.name, n=n, rate=rate, rate_interval=bounds, verdict=verdict)
