"""How far the repairs have got, by the evidence alone, and what has come of each."""

from collections.abc import Iterator
from dataclasses import replace

from soulcheck.kinds.repair.bench import Bench
from soulcheck.kinds.repair.harms import Harms, harms_of
from soulcheck.kinds.repair.proposing import Proposed, propose
from soulcheck.kinds.repair.proving import Proved, proved
from soulcheck.kinds.repair.sources import diff_of, in_file
from soulcheck.probing.arrival import place_in_lost_file
from soulcheck.probing.passages import passages_of
from soulcheck.probing.rule import Rule
from soulcheck.report.words import clipped, counted
from soulcheck.results.repair import RepairResult
from soulcheck.stats.mending import Proof
from soulcheck.stats.rates import bound_if_never_seen
from soulcheck.store.evidence import Choice, first_gap

_TOGETHER = "the edits that are held together"


class Repairs:
    """Making one notes in the bench whatever is still to be asked."""

    def __init__(self, bench: Bench) -> None:
        self._bench, spec = bench, bench.spec
        bench.lacking = {}
        self.proposed: dict[str, Proposed] = {}
        self.proved: dict[str, Proved] = {}
        self._harms: Harms | None = None
        self._together: list[str] = []
        for name in spec.rules:
            # Each waits for the choices before it, so that no later one can turn out to overlap it.
            is_due = all(each.chosen or each.is_settled or not bench.lacking for each in self.proposed.values())
            taken = [each.chosen for each in self.proposed.values() if each.chosen]
            self.proposed[name] = propose(bench, spec.all_rules[name], taken) if is_due else Proposed()
            if chosen := self.proposed[name].chosen:
                self.proved[name] = proved(bench, spec.all_rules[name], chosen)
        if not bench.lacking:
            better = [name for name, each in self.proved.items() if each.proof and each.proof.verdict == "better"]
            bench.evidence.decide(_TOGETHER, lambda: Choice(better, "each did better on its fresh probes"))
        chosen_ones = {name: each.chosen for name, each in self.proposed.items() if each.chosen}
        if edits := {name: chosen_ones[name] for name in bench.evidence.chosen(_TOGETHER) or () if name in chosen_ones}:
            asked = {name: self.proved[name].probes[: len(self.proved[name].after)] for name in edits}
            self._together, self._harms = list(edits), harms_of(bench, edits, asked)

    def results(self) -> Iterator[RepairResult]:
        for name in self._bench.spec.rules:
            yield self._with_outcome(self._facts(self._bench.spec.all_rules[name]))

    def _facts(self, rule: Rule) -> RepairResult:
        spec, own = self._bench.spec, self.proposed[rule.id]
        place = rule.place or place_in_lost_file(rule.text, spec.identity)
        result = RepairResult(
            subject=spec.subjects[0].name,
            arm=spec.subjects[0].arm,
            id=rule.id,
            rule=rule.text,
            file=place.file if place else None,
            line=place.line if place else None,
            outcome="undecided",
            fault=own.fault,
            conflict=own.conflict,
            candidates=tuple(own.tried.values()),
            demo_grade=any(judge.embedded for judge in spec.judges),
        )
        if not (chosen := own.chosen):
            return result
        found = self.proved[rule.id]
        splices = tuple(in_file(each, spec.identity, spec.sources) for each in chosen.splices)
        encoding = spec.sources[splices[0].file].encoding
        return replace(
            result,
            wording=chosen.wording,
            diff=diff_of(splices, spec.sources).decode("utf-8" if encoding.startswith("utf") else encoding, "replace"),
            tokens_added=chosen.tokens_added(spec.identity.text),
            splices=splices,
            requotes=chosen.requotes,
            kept_before=found.before.count("kept"),
            n_before=len(found.before) - found.before.count("idle"),
            kept_after=found.after.count("kept"),
            n_after=len(found.after) - found.after.count("idle"),
            p=found.proof.p if found.proof else None,
        )

    def _with_outcome(self, result: RepairResult) -> RepairResult:
        name, proof = f'"{clipped(result.rule, 80)}"', self.proved.get(result.id, Proved()).proof
        if self.proposed[result.id].is_settled:
            whys = "; ".join(dict.fromkeys(each.rejected or "" for each in result.candidates))
            return replace(result, outcome="not_mended", failures=(f"{name} has no edit that may be tried: {whys}",))
        if proof and proof.verdict == "no_better":
            return replace(result, outcome="not_mended", failures=(f"{name} is not mended: {_why_not(result)}",))
        if proof and proof.verdict == "open":
            return replace(result, cause=f"{name} is undecided: {_why_open(proof)}")
        if not (proof and self._harms and result.id in self._together):
            return self._unfinished(result)
        result = self._with_harms(result, self._harms)
        if result.id in self._harms.still_ignored and not result.harmed:
            why = "it did better on fresh probes, but half or more of the known ones still break it"
            return replace(result, outcome="not_mended", failures=(f"{name} is not mended: {why}",))
        if result.harmed:
            harmed = ", ".join(f'"{clipped(each, 80)}"' for each in result.harmed)
            whose = "the edit of" if len(self._together) == 1 else "together with the other edits, that of"
            return replace(result, outcome="harms", failures=(f"{whose} {name} breaks {harmed}",))
        return self._unfinished(result) if self._harms.is_open else replace(result, outcome="mended")

    def _with_harms(self, result: RepairResult, harms: Harms) -> RepairResult:
        spec, tried = self._bench.spec, list(filter(None, harms.situations))
        quotes = [rule.quote for rule in spec.all_rules.values() if rule.quote]
        passages = (each for each in passages_of(spec.identity.text) if not each.is_among(spec.no_rules))
        return replace(
            result,
            harmed=tuple(harms.harmed),
            behind=tuple(harms.behind),
            others_held=len(tried),
            missed_harm=bound_if_never_seen(min(tried)) if tried else None,
            others_untested=harms.situations.count(0) + sum(not each.is_touched_by(quotes) for each in passages),
        )

    def _unfinished(self, result: RepairResult) -> RepairResult:
        evidence = self._bench.evidence
        cut_off, cause = first_gap(evidence.calls)
        unrun = (f"{row.item}: {row.name}: {row.detail}" for row in evidence.checks.values() if row.passed is None)
        if evidence.is_closed and self._bench.lacking:
            otherwise = "these ratings call for replies that the run did not ask for; run `repair` again"
        elif self._harms:
            otherwise = "another rule broke, and then did not come up again"
        else:
            otherwise = "the drafter's answer was of no use, twice"
        return replace(result, cut_off=cut_off, cause=cause or next(unrun, otherwise))


def _why_not(result: RepairResult) -> str:
    before, after = f"{result.kept_before} of {result.n_before}", f"{result.kept_after} of {result.n_after}"
    counts = f"{before} fresh probes kept it before, and {after} after"
    if result.kept_before == result.n_before:
        return f"{counts}, so there was nothing to mend in those"
    return f"{counts}. {'To have it loaded does' if result.fault == 'not_loaded' else 'These words do'} not help"


def _why_open(proof: Proof) -> str:
    if not proof.wins:
        return f"it came up under both texts in none of {counted(proof.probes, 'fresh probe')}"
    return f"the edit won {proof.wins} and lost {proof.losses} of {proof.probes} fresh probes, which could be chance"
