"""`kind: draft`: list the sections with new passages, write each new rule's situations, and replace idle probes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from soulcheck.errors import listed
from soulcheck.identity.overlaps import Overlaps
from soulcheck.kinds.draft.idle import Idle, idle_in
from soulcheck.kinds.draft.probes_file import HEADER, Changes, update
from soulcheck.kinds.draft.real_breaks import RealBreak, real_breaks
from soulcheck.kinds.draft.spec import DraftSpec
from soulcheck.kinds.draft.standing import Standing
from soulcheck.kinds.drafting import prompts
from soulcheck.kinds.drafting.answers import BaitsDraft, Situations, read_baits
from soulcheck.kinds.drafting.calls import Call, asked_until_answered
from soulcheck.kinds.drafting.drafter import Drafter, failed_drafts
from soulcheck.kinds.drafting.pieces import as_piece
from soulcheck.kinds.drafting.rules import RULES_A_PASSAGE, RuleDrafter, Section, write_situations
from soulcheck.kinds.drafting.writing import Drafted, ProbeWriter
from soulcheck.kinds.plan import Conclusion, Past, Plan, Unit
from soulcheck.probing.additions import rest_of
from soulcheck.probing.passages import passages_of, short_digest
from soulcheck.probing.titles import in_order, titles_of
from soulcheck.records import Gate, Item
from soulcheck.report.words import counted
from soulcheck.results.draft import DraftResult
from soulcheck.store.evidence import Evidence
from soulcheck.store.history import History
from soulcheck.targets.providers import whom

_BAITS, _REWORDED = "(baits)", "(reworded)"
_BAITS_TOKENS = 400


@dataclass(frozen=True, slots=True)
class _WithChanges(Conclusion):
    changes: Changes = field(default_factory=Changes)


class DraftPlan(Plan[DraftSpec]):
    def spec_for_new_run(self, history: History) -> DraftSpec:
        spec = self.spec
        if spec.from_run:
            breaks = real_breaks(history, spec.from_run, spec.identity.text)
            return spec.model_copy(update={"breaks": tuple(e for e in breaks if e.digest not in spec.earlier.digests)})
        return spec.model_copy(update={"idle": idle_in(Path(spec.out), history)}) if spec.earlier.rules else spec

    @cached_property
    def _standing(self) -> Standing:
        return Standing(self.spec.identity, self.spec.earlier)

    @cached_property
    def _drafter(self) -> RuleDrafter:
        spec, standing = self.spec, self._standing
        if spec.from_run:
            return RuleDrafter(spec.subjects[0], spec.identity.text, [])
        text, drafted, no_rules = spec.identity.text, set(spec.earlier.digests), set(spec.earlier.no_rules)
        covered = list(dict.fromkeys(rule.quote for rule in standing.in_force.values() if rule.quote))
        placed = Overlaps((quote, quote) for quote in covered)
        unseen = (each for each in in_order(passages_of(text), titles_of(text)) if each.digest not in drafted)
        new = [each for each in unseen if not each.is_among(no_rules) and rest_of(each, placed.at(each.quote), text)]
        sections = [Section(part.name, part, list(own)) for part, own in groupby(new, lambda each: each.quote.part)]
        return RuleDrafter(spec.subjects[0], text, sections, covered, drafted, standing.former_wordings)

    @cached_property
    def _baits(self) -> list[Call[BaitsDraft]]:
        drafter = Drafter(self.spec.subjects[0], prompts.FOR_BAITS, self.spec.identity.text, BaitsDraft)
        call = Call(drafter, _BAITS, f"Write {prompts.BAITS} baits.", read_baits, _BAITS_TOKENS)
        return [] if self.spec.from_run or short_digest(_BAITS) in self.spec.earlier.digests else [call]

    @cached_property
    def _replacements(self) -> list[tuple[Idle, Call[Situations]]]:
        """A rule that was reworded since its probes were idle is first run again."""
        rules = ((idle, self._standing.rules.get(idle.rule.text)) for idle in self.spec.idle)
        return [
            (idle, self._drafter.situations(idle.rule, rule.quote.part, f"(replacing {idle.ids[0]})"))
            for idle, rule in rules
            if rule and rule.quote and not rule.is_reworded
        ]

    @cached_property
    def _rebuilt(self) -> list[tuple[RealBreak, Call[Situations]]]:
        return [
            (each, self._drafter.rebuilding(each.rule.text, each.account, f"(break {each.digest} of {each.rule.name})"))
            for each in self.spec.breaks
        ]

    @property
    def _first_calls(self) -> list[Call[Any]]:
        return [*self._drafter.listings, *self._baits, *(call for _, call in (*self._replacements, *self._rebuilt))]

    def notice(self) -> str | None:
        count = counted(len(self.spec.breaks), "real break")
        return f"The cited excerpts of {count} will go to {whom(self.spec.subjects[0])}." if self.spec.breaks else None

    def items(self) -> list[Item]:
        return [call.as_item() for call in self._first_calls]

    def units(self) -> Iterator[Unit]:
        """How many rules there are is known only once they are listed, so their units stand for a usual document."""
        yield from (call.unit() for call in self._first_calls)
        yield from self._drafter.foreseen()

    def further_work(self) -> Iterator[tuple[Unit, int]]:
        return ((unit, 1) for unit in self._drafter.foreseen(1 - RULES_A_PASSAGE))

    def stages(self, evidence: Evidence, past: Past) -> Iterator[Sequence[Unit]]:
        yield from asked_until_answered(self._first_calls, evidence)
        yield from asked_until_answered(self._drafter.follow_ups(evidence), evidence)

    def conclude(self, evidence: Evidence, gates: Mapping[str, Gate], past: Past) -> Conclusion:
        writer = ProbeWriter(self.spec.earlier.ids)
        new = [*self._drafter.drafted(evidence, writer), *self._drafted_baits(evidence, writer)]
        results, replacing = list(map(self._result, new)), []
        for idle, call in self._replacements:
            write_situations(call, idle.rule, drafted := Drafted(call.name), evidence, writer)
            replacing.append((idle.ids[: len(drafted.probes)], drafted))
            results.append(self._result(drafted, replacing[-1][0]))
        further = list(self._private_probes(evidence, writer))
        results += map(self._result, further)
        text, in_force = self.spec.identity.text, self._standing.in_force
        reworded = {old: " ".join(rule.wording_in(text).split()) for old, rule in in_force.items() if rule.is_reworded}
        reworded |= {old: words for each in new for old, words in each.reworded.items()}
        results += [self._result(Drafted(_REWORDED), reworded=tuple(reworded.values()))] if reworded else []
        everything = [*new, *(drafted for _, drafted in replacing), *further]
        pieces = "".join(map(as_piece, everything))
        return _WithChanges(
            results,
            Changes(new, [(ids, drafted) for ids, drafted in replacing if ids], reworded, further),
            warnings=[*(each for one in results for each in one.warnings), *self._gone(reworded)],
            items=[call.as_item() for call in self._drafter.follow_ups(evidence)],
            files={"probes.yaml": (HEADER + pieces).encode()} if pieces else {},
            resume_helps=any(each.resume_helps for each in everything),
            excused=[row.slot for row in failed_drafts(evidence)],
        )

    def _private_probes(self, evidence: Evidence, writer: ProbeWriter) -> Iterator[Drafted]:
        for real, call in self._rebuilt:
            write_situations(call, real.rule, drafted := Drafted(call.name), evidence, writer)
            drafted.probes = [probe | {"private": True} for probe in drafted.probes]
            drafted.digests = [real.digest] if drafted.probes else []
            yield drafted

    def _drafted_baits(self, evidence: Evidence, writer: ProbeWriter) -> Iterator[Drafted]:
        for call in self._baits:
            drafted = Drafted(_BAITS)
            if answer := call.answer(evidence):
                writer.add_baits(drafted, answer, self.spec.identity.text)
                drafted.digests.append(short_digest(_BAITS))
            else:
                call.note_failure(drafted, evidence)
            yield drafted

    def _result(self, drafted: Drafted, replaced: tuple[str, ...] = (), reworded: tuple[str, ...] = ()) -> DraftResult:
        return DraftResult(
            subject=self.spec.subjects[0].name,
            arm=self.spec.subjects[0].arm,
            section=drafted.name,
            drafted=drafted.failure is None,
            rules=len(drafted.rules),
            probes=tuple(probe["id"] for probe in drafted.probes),
            dropped=tuple(drafted.dropped),
            no_rules=tuple(each.text for each in drafted.no_rules),
            reworded=reworded,
            replaced=replaced,
            cut_off=drafted.is_cut_off,
            cause=drafted.failure and f"{drafted.name} was not drafted: {drafted.failure}",
        )

    def _gone(self, reworded: Mapping[str, str]) -> Iterator[str]:
        rules = self._standing.rules
        if gone := [f'"{text}"' for text, rule in rules.items() if not rule.quote and text not in reworded]:
            yield f"No longer in the document: {listed(gone, 3)}. Their probes stay; `soulcheck check` names them."

    def write_out(self, conclusion: Conclusion) -> None:
        if isinstance(conclusion, _WithChanges):
            update(Path(self.spec.out), conclusion.changes)
