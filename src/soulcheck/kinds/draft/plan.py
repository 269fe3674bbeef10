"""`kind: draft`: one call for each section that is new or has changed, and one for the baits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from soulcheck.errors import listed
from soulcheck.identity.quotes import Quotes
from soulcheck.identity.sections import Part
from soulcheck.kinds.draft import prompts
from soulcheck.kinds.draft.probes_file import HEADER, add_pieces, as_piece
from soulcheck.kinds.draft.prompts import BaitsDraft, SectionDraft
from soulcheck.kinds.draft.reading import Drafted, ProbeWriter, read_baits, read_section, short_digest
from soulcheck.kinds.draft.spec import DraftSpec
from soulcheck.kinds.drafting import TRIES, Drafter, failed_drafts
from soulcheck.kinds.plan import Conclusion, Past, Plan, Unit
from soulcheck.records import Gate, Item
from soulcheck.results.draft import DraftResult
from soulcheck.store.evidence import Evidence

_BAITS = "(baits)"


@dataclass(frozen=True)
class _Job:
    """A section to draft, or else the baits."""

    name: str
    digest: str
    drafter: Drafter
    prompt: str
    part: Part | None


@dataclass(frozen=True, slots=True)
class _WithPieces(Conclusion):
    pieces: Sequence[str] = ()


class DraftPlan(Plan[DraftSpec]):
    reply_tokens = 1500

    @cached_property
    def _jobs(self) -> list[_Job]:
        text, subject, writer = self.spec.identity.text, self.spec.subjects[0], self._writer()
        drafter, jobs = Drafter(subject, prompts.FOR_SECTIONS, text, SectionDraft), dict[str, _Job]()
        for part in (part for part in Quotes(text).parts if part.has_body):
            section = text[part.start : part.end]
            prompt = prompts.section_prompt(section, writer.covered_in(part))
            jobs.setdefault(digest := short_digest(section), _Job(part.name, digest, drafter, prompt, part))
        drafter = Drafter(subject, prompts.FOR_BAITS, text, BaitsDraft)
        baits = _Job(_BAITS, short_digest(_BAITS), drafter, f"Write {prompts.BAITS} baits.", None)
        return [job for job in (*jobs.values(), baits) if job.digest not in self.spec.earlier.digests]

    def _writer(self) -> ProbeWriter:
        earlier = self.spec.earlier
        return ProbeWriter(self.spec.identity.text, earlier.ids, earlier.rules, earlier.digests)

    def items(self) -> list[Item]:
        return [Item(item=job.name, turns=(job.prompt,), version=job.digest) for job in self._jobs]

    def units(self) -> Iterator[Unit]:
        return (job.drafter.asking(job.name, 1, job.prompt) for job in self._jobs)

    def stages(self, evidence: Evidence, past: Past) -> Iterator[Sequence[Unit]]:
        for done in range(TRIES):
            lacking = (job for job in self._jobs if _answer(job, evidence, done) is None)
            yield [job.drafter.asking(job.name, done + 1, job.prompt) for job in lacking]

    def conclude(self, evidence: Evidence, gates: Mapping[str, Gate], past: Past) -> Conclusion:
        subject, writer, results, pieces = self.spec.subjects[0], self._writer(), [], []
        failed = {row.item: row for row in failed_drafts(evidence)}
        for job in self._jobs:
            drafted, answer = Drafted(), _answer(job, evidence, TRIES)
            if isinstance(answer, BaitsDraft):
                drafted = writer.of_baits(answer)
            elif answer and job.part:
                drafted = writer.of_section(job.part, answer)
            result = DraftResult(
                subject=subject.name,
                arm=subject.arm,
                section=job.name,
                drafted=answer is not None,
                rules=len(drafted.digests),
                probes=tuple(probe["id"] for probe in drafted.probes),
                dropped=tuple(drafted.dropped),
            )
            if answer:
                pieces.append(as_piece(job.name, [job.digest, *drafted.digests], drafted.probes))
            else:
                row = failed.get(job.name)
                why = row.cause if row else "the drafter's answer could not be read, twice"
                result = replace(
                    result, cut_off=bool(row and row.status == "cutoff"), cause=f"{job.name} was not drafted: {why}"
                )
            results.append(result)
        plain = Conclusion.of(results, [warning for result in results for warning in result.warnings])
        files = {"probes.yaml": "".join([HEADER, *pieces]).encode()} if pieces else {}
        helps = any(result.section in failed for result in results if not result.drafted)
        return _WithPieces(
            results,
            pieces,
            warnings=plain.warnings,
            files=files,
            resume_helps=helps,
            excused=[row.slot for row in failed_drafts(evidence)],
        )

    def write_out(self, conclusion: Conclusion) -> None:
        if isinstance(conclusion, _WithPieces):
            add_pieces(Path(self.spec.out), conclusion.pieces)

    def warnings(self) -> list[str]:
        quotes = Quotes(self.spec.identity.text)
        stale = [f'"{rule}"' for rule in dict.fromkeys(self.spec.earlier.rules) if not quotes.find(rule)]
        gone = (
            f"No longer in the document: {listed(stale, 3)}. Their probes are kept, and `soulcheck check` names them."
        )
        return [*super().warnings(), *([gone] if stale else [])]


def _answer(job: _Job, evidence: Evidence, tries: int) -> SectionDraft | BaitsDraft | None:
    if job.part:
        return next(job.drafter.drafts(evidence, job.name, range(tries), read_section), None)
    return next(job.drafter.drafts(evidence, job.name, range(tries), read_baits), None)
