"""A person's score in place of a judge's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from soulcheck.errors import InputError, listed, suggest
from soulcheck.files import clean_text
from soulcheck.kinds.plan import plan_for
from soulcheck.records import Judgement, Overrule
from soulcheck.spec.base import Spec
from soulcheck.store.evidence import Evidence


@dataclass(frozen=True, kw_only=True)
class Ruling:
    """Which reply, and what a person gives it. Without `judge`, it replaces every judge's rating of that reply."""

    probe: str
    score: float
    note: str
    subject: str | None = None
    repeat: int | None = None
    judge: str | None = None
    variant: str | None = None


def overruled_rows(spec: Spec, evidence: Evidence, ruling: Ruling) -> list[Judgement]:
    """The ratings that the ruling means, with its score. Raises InputError unless it means exactly one reply."""
    if not (rows := list(plan_for(spec).ratings_to_overrule(evidence))):
        raise InputError(
            "this run has no rating that a person can overrule; only a judged suite or an endurance run has"
        )
    if not 0 <= ruling.score <= 10:
        raise InputError(f"{ruling.score:g} is not a score; give one from 0 to 10", field="--score")
    if not ruling.note.strip():
        raise InputError("is empty; say why the judge was wrong", field="--note")
    rows = _having(rows, "item", ruling.probe, "--probe")
    rows = _having(rows, "subject", ruling.subject, "--subject")
    rows = _having(rows, "repeat", ruling.repeat, "--repeat")
    if ruling.variant or len({row.variant for row in rows}) > 1:
        rows = _having(rows, "variant", ruling.variant, "--variant")
    rows = _having(rows, "judge", ruling.judge, "--judge") if ruling.judge else rows
    return [_with_score(row, ruling.score, clean_text(ruling.note)) for row in rows]


def _having(rows: Sequence[Judgement], field: str, wanted: object, option: str) -> list[Judgement]:
    """An option may be left out where there is no choice."""
    choices = [str(value) for value in sorted({getattr(row, field) or "" for row in rows})]
    if wanted is None and len(choices) > 1:
        raise InputError(f"is missing; choose from {listed(choices, 30)}", field=option)
    if wanted is not None and str(wanted) not in choices:
        raise InputError(f'the run has no such rating for "{wanted}"; {suggest(str(wanted), choices)}', field=option)
    return [row for row in rows if wanted in (None, getattr(row, field))]


def _with_score(row: Judgement, score: float, note: str) -> Judgement:
    judge_score = row.overrule.judge_score if row.overrule else row.score
    return replace(
        row, status="ok", cause=None, score=score, applies=None, overrule=Overrule(judge_score=judge_score, note=note)
    )
