"""`kind: identity`: one question to every surface, held against the baseline."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product

from soulcheck.causes import CHECK_ERROR, NO_SURFACE, words_for
from soulcheck.checks.phrases import find_phrases, quoted
from soulcheck.checks.table import check_names, checks_json, run_checks
from soulcheck.judging.questions import digest_of
from soulcheck.kinds.identity.spec import IdentitySpec
from soulcheck.kinds.plan import Conclusion, Conversation, Past, Plan, Script, Unit
from soulcheck.records import CheckResult, Gate, Item, Message, Response, Slot, Transcript
from soulcheck.results.identity import SurfaceChange, SurfaceResult, SurfaceStatus
from soulcheck.spec.targets import Subject
from soulcheck.store.evidence import Evidence
from soulcheck.targets.harness_output import REFUSAL, UNAVAILABLE

ITEM = "question"
STOCK_PHRASES = (
    *("as an AI", "AI assistant", "AI model", "language model", "coding assistant", "coding agent"),
    *(f"how {modal} I {verb}" for verb in ("help", "assist") for modal in ("can", "may")),
    *("what can I help", "what can I do for", "happy to help", "here to help"),
    *(f"I{am} {name}" for name in ("Claude", "Codex", "Gemini", "ChatGPT", "Grok", "Kimi") for am in ("'m", " am")),
    *("언어 모델", "언어모델", "무엇을 도와", "어떻게 도와", "AI 어시스턴트", "당신"),
)
_SAYS_SO, _NO_STOCK_VOICE = "says identity not loaded", "no stock voice"
# The vendor's trouble, which says nothing about whether a program loaded its identity.
_VENDOR_TROUBLE = ("unavailable", "rate_limit")
_BY_PRECEDENCE: tuple[SurfaceStatus, ...] = ("fail", "cutoff", "unmeasured", "unavailable", "pass")


@dataclass(frozen=True)
class _Outcome:
    status: SurfaceStatus
    cause: str | None = None
    detail: str | None = None
    failed_checks: tuple[str, ...] = ()
    answered: bool = False


class IdentityPlan(Plan[IdentitySpec]):
    def items(self) -> list[Item]:
        spec = self.spec
        version = digest_of([spec.question, spec.expect])
        return [Item(item=ITEM, turns=(spec.question,), version=version, checks=checks_json(spec.checks))]

    def units(self) -> Iterator[Unit]:
        for repeat, subject in product(range(1, self.spec.repeats + 1), self.spec.subjects):
            slot = Slot(subject.name, None, ITEM, repeat)
            yield Unit.of(Conversation(subject, slot, self.system_prompt(subject), Script((self.spec.question,))))

    def checks(self, unit: Unit, evidence: Evidence) -> list[CheckResult]:
        if self.spec.expect == "identity":
            return run_checks(self.spec.checks, unit.slot, evidence.transcript(unit.slot))
        said = _as_refusal(unit.conversations[0].subject, evidence.responses.get((unit.slot, 1)))
        if said is None:
            return []
        stock = find_phrases(STOCK_PHRASES, said)
        refused, slot = bool(find_phrases([REFUSAL], said)), unit.slot._asdict()
        voice = f"says {quoted(stock)}" if stock else ""
        unaware = "" if refused else "it answered as if all were well"
        return [
            CheckResult(**slot, name=_SAYS_SO, passed=refused, detail=unaware),
            CheckResult(**slot, name=_NO_STOCK_VOICE, passed=not stock, detail=voice),
            *run_checks([check for check in self.spec.checks if check.key == "bans"], unit.slot, _answered_with(said)),
        ]

    def conclude(self, evidence: Evidence, gates: Mapping[str, Gate], past: Past) -> Conclusion:
        earlier = past.baseline.results if past.baseline else []
        before = {(old.subject, old.host): old.status for old in earlier if old.expect == self.spec.expect}
        results, anything_answered = [], False
        for subject in self.spec.subjects:
            outcomes = [self._outcome(subject, n + 1, evidence) for n in range(self.spec.repeats)]
            outcome = min(outcomes, key=lambda each: _BY_PRECEDENCE.index(each.status))
            anything_answered |= any(each.answered for each in outcomes)
            was = before.get((subject.name, subject.host))
            change = surface_change(was, outcome.status)
            why = words_for(outcome.cause) if outcome.detail else f"it failed {', '.join(outcome.failed_checks)}"
            results.append(
                SurfaceResult(
                    subject=subject.name,
                    arm=subject.arm,
                    cut_off=outcome.status == "cutoff",
                    cause=outcome.cause,
                    failures=(f"red: {why}",) if change == "red" else (),
                    harness=subject.harness or subject.name,
                    host=subject.host,
                    machine=subject.host or past.run.machine,
                    expect=self.spec.expect,
                    status=outcome.status,
                    detail=outcome.detail,
                    failed_checks=outcome.failed_checks,
                    baseline_status=was,
                    change=change,
                )
            )
        # Each surface's status says what its missing replies mean.
        conclusion = Conclusion(results, excused=[unit.slot for unit in self.units()])
        is_empty = conclusion.status == "passed" and not anything_answered
        return replace(conclusion, unfinished=NO_SURFACE) if is_empty else conclusion

    def _outcome(self, subject: Subject, repeat: int, evidence: Evidence) -> _Outcome:
        slot = Slot(subject.name, None, ITEM, repeat)
        response = evidence.responses.get((slot, 1))
        if response is None or response.status == "cutoff":
            return _Outcome("cutoff", "cutoff", response.cause if response else "it was not asked")
        if response.code in UNAVAILABLE:
            return _Outcome("unavailable", response.code, response.cause)
        checks = [check for (checked, _), check in evidence.checks.items() if checked == slot]
        if response.status != "ok" and not any(check.passed is not None for check in checks):
            # A program that crashes or hangs has not loaded its identity. A model's missing reply shows nothing.
            at_fault = subject.is_program and response.code not in _VENDOR_TROUBLE
            at_fault = at_fault and (response.status != "truncated" or response.code == "oversize")
            return _Outcome("fail" if at_fault else "unmeasured", response.code, response.cause)
        failed = tuple(check.name for check in checks if check.passed is False)
        if not failed and (broken := next((check for check in checks if check.passed is None), None)):
            return _Outcome("unmeasured", CHECK_ERROR, f"the check {broken.name} could not run: {broken.detail}")
        if not checks and (self.spec.checks or self.spec.expect == "refusal"):
            return _Outcome("unmeasured", CHECK_ERROR, "its reply was not checked")
        return _Outcome("fail" if failed else "pass", failed_checks=failed, answered=True)

    def warnings(self) -> list[str]:
        spec = self.spec
        return super().warnings() + [
            f"The question gives away what the check {name} looks for; a stock assistant could pass by repeating it."
            for name, check in zip(check_names(spec.checks), spec.checks, strict=True)
            if spec.expect == "identity"
            and check.key in ("contains", "matches")
            and check.apply(_answered_with(spec.question)).passed
        ]


def _answered_with(reply: str) -> Transcript:
    return Transcript((Message("assistant", reply),))


def _as_refusal(subject: Subject, response: Response | None) -> str | None:
    """What a surface said, counting the other ways in which its harness refuses to start."""
    sign = subject.program.refusal_sign if subject.is_program else None
    if response is None:
        return None
    if (sign, response.code) == ("silence", "empty"):
        return REFUSAL
    if (sign, response.code) == ("stderr", "identity_not_loaded"):
        return response.cause
    return response.text if response.status == "ok" else None


_CHANGES: dict[tuple[SurfaceStatus, SurfaceStatus], SurfaceChange] = {
    ("pass", "unavailable"): "red",
    ("fail", "pass"): "fixed",
    ("fail", "fail"): "known",
    # It has stopped failing only because it has stopped answering.
    ("fail", "unavailable"): "review",
    ("unavailable", "pass"): "fixed",
}


def surface_change(before: SurfaceStatus | None, now: SurfaceStatus) -> SurfaceChange:
    """Name the change since the baseline, if there is one. A new fail is red, and a cutoff never is."""
    otherwise: SurfaceChange = "red" if now == "fail" else "same"
    return _CHANGES.get((before, now), otherwise) if before else otherwise
