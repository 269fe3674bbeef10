"""judge: check the replies, and ask the judges. Each answer is journalled as it comes."""

import asyncio
from dataclasses import replace

from prefect.client.schemas.objects import State

from soulcheck.engine.batches import Batch
from soulcheck.engine.context import RunContext
from soulcheck.judging.questions import Question
from soulcheck.judging.reading import Unreadable
from soulcheck.records import CheckResult, Judgement, Transcript
from soulcheck.store.evidence import Evidence
from soulcheck.targets.endings import cut_short, ending_code
from soulcheck.targets.exchange import Reply
from soulcheck.targets.failures import CallFailed
from soulcheck.tasks.retries import retry_or_complete, uncached_task

_UNREADABLE_ANSWER_REMINDER = (
    "\n\nYour last answer could not be read. Answer with the one JSON object alone, in the form described."
)
_MAX_RAW_CHARACTERS = 20_000


@uncached_task("judge batch {batch.number}")
async def judge(context: RunContext, batch: Batch, evidence: Evidence) -> State[Evidence]:
    """The evidence, with every check and rating of the batch's replies."""
    questions = [question for unit in batch.units for question in context.plan.open_questions(unit, evidence)]
    asking = (_ask(context, batch, question, evidence) for question in questions)
    await asyncio.gather(_check(context, batch, evidence), *asking)
    return await retry_or_complete(context, batch, evidence)


async def _check(context: RunContext, batch: Batch, evidence: Evidence) -> None:
    def new_results() -> list[CheckResult]:
        results = (result for unit in batch.units for result in context.plan.checks(unit, evidence))
        return [result for result in results if evidence.checks.get((result.slot, result.name)) != result]

    if "checks" not in batch.done:
        batch.done.add("checks")
        # A user's pattern or function may be slow, and must not hold up the calls in flight.
        context.record(await asyncio.to_thread(new_results), evidence)


async def _ask(context: RunContext, batch: Batch, question: Question, evidence: Evidence) -> None:
    """An answer that cannot be read is asked for once more."""
    call_key = (question.request.slot, question.judge.name, question.order)
    unreadable_once = (*call_key, "unreadable")
    base_row = Judgement(
        **question.request.slot._asdict(),
        judge=question.judge.name,
        order=question.order,
        request=question.digest,
        status="error",
        demo_grade=question.judge.embedded,
    )
    while call_key not in batch.done:
        request = question.request
        if unreadable_once in batch.done and not question.judge.embedded:
            request = replace(request, transcript=Transcript().asking(request.prompt + _UNREADABLE_ANSWER_REMINDER))
        try:
            judgement = _judgement_from(base_row, question, await context.dispatcher.call(question.judge, request))
        except CallFailed as failed:
            batch.retry_or_record_failure(call_key, question.judge, failed, base_row, evidence)
            return
        if judgement.status == "ok" or unreadable_once in batch.done:
            batch.record_final(call_key, judgement, evidence)
        else:
            context.record([judgement], evidence)
            batch.done.add(unreadable_once)


def _judgement_from(base_row: Judgement, question: Question, reply: Reply) -> Judgement:
    answered, raw = replace(base_row, usage=reply.usage), reply.text[:_MAX_RAW_CHARACTERS]
    if cause := cut_short(reply):
        return replace(
            answered, status="truncated", code=ending_code(reply), cause=f"{base_row.judge}: {cause}", raw=raw
        )
    try:
        verdict = question.read(reply.text)
    except Unreadable as unreadable:
        return replace(answered, code="unreadable", cause=f"{base_row.judge}: {unreadable}", raw=raw)
    return replace(answered, status="ok", **vars(verdict))
