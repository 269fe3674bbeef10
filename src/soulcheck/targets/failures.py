"""The one place that classifies a failure, for subjects and judges alike.

It reads the status and the message. Exception classes mislead: a spent quota arrives as a rate limit, and
an empty account as a bad request.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from soulcheck.records import Usage
from soulcheck.targets.resets import reset_time, retry_after

LONGEST_WAIT_S = 300
"""A provider that asks for a longer wait has closed a window, and the run is cut off rather than left hanging."""


class Handling(StrEnum):
    RETRY = "retry"
    CUTOFF = "cutoff"
    STOP = "stop"
    ITEM_ERROR = "item-error"
    DROP_PARAMETER = "drop-parameter"


@dataclass(frozen=True, slots=True)
class Failure:
    """What to do about a failed call. `code` names its kind for programs, `cause` for people."""

    handling: Handling
    code: str
    cause: str
    wait_s: float | None = None
    reset_at: datetime | None = None
    parameter: str | None = None
    target: str = "soulcheck"
    """The name of the subject or judge that failed."""


class CallFailed(Exception):
    """A call that gave no usable reply. `usage` is what it was billed, if anything."""

    def __init__(self, failure: Failure, usage: Usage | None = None) -> None:
        super().__init__(failure, usage)
        self.failure = failure
        self.usage = usage


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.I)


_NO_CREDIT = _any_of(
    r"insufficient[_ ](quota|credits?|balance|funds)",
    r"credit[_ ]balance|out of credits|no credits|used all available credits|purchase (more )?credits",
    r"billing[_ ](hard[_ ]limit|error|not[_ ]active)|payment required",
    r"spend(ing)?[_ ](limit|cap)|budget (has been |was )?exceeded|budget_exceeded|exceededbudget|key limit exceeded",
    r"(reached|hit|exceeded) your .{0,40}usage limits?|usage[_ ]limit[_ ](reached|exceeded)",
    r"exceeded_current_quota|blocked_api_access|credits? (are|is) (depleted|exhausted)|token_limit_exceeded",
    r"monthly (api )?usage threshold|arrearage|not enough credits|requires more credits",
)
_LONG_WINDOW = _any_of(r"per[-_ ]?(day|week|month)", r"\b(daily|weekly|monthly)\b", r"\b(TPD|RPD)\b")
_SHORT_WINDOW = _any_of(r"per[-_ ]?(min|second)", r"\b(TPM|RPM)\b")
_NO_ALLOWANCE = _any_of(r"\blimit: 0\b")
_QUOTA = _any_of(r"exceeded your current quota", r"quota[_ ](is |has been )?(exceeded|exhausted)", r"exhausted your")
_THROTTLED = _any_of(r"ThrottlingException|ServiceQuotaExceeded|too many requests|rate[_ ]limit[_ ](exceeded|reached)")
_NEVER_FITS = _any_of(r"request[_ ]too[_ ]large")
_TOO_LONG = _any_of(
    r"context[_ ](length|window|size)|prompt is too long|request[_ ]too[_ ]large|input token count",
    r"reduce the length|input is too long|string[_ ]too[_ ]long|maximum model length|too many input tokens",
    r"tokens.{0,30}max_(new_)?tokens.{0,20}must be",
)
_FILTERED = _any_of(r"content[_ ](policy|filter|management)", r"moderation|flagged|guardrail|request blocked")
_BAD_KEY = _any_of(
    r"api[_ -]?key[_ ](not valid|invalid|expired)|(invalid|incorrect|missing)[_ ].{0,12}api[_ -]?key",
    r"unable to locate credentials|default credentials were not found",
)
_NO_ACCESS = _any_of(
    r"FAILED_PRECONDITION|location is not supported|unsupported_country|organization must be verified",
    r"organization_restricted|organization has been disabled|account_deactivated|access_terminated",
    r"model_terms_required",
)
_CANNOT_SERVE = _any_of(
    r"requires more system memory|does not support (chat|generate)|not a chat model|must provide a chat template",
    r"on-demand throughput isn.{1,6}t supported|OperationNotSupported",
)
_NO_MODEL = _any_of(
    r"model_not_found|model_decommissioned|not a valid model|invalid model|unknown model|no such model",
    r"model\b.{0,80}(does not exist|not found)|LLM Provider NOT provided|model identifier is invalid",
    r"model not exist|DeploymentNotFound|supported (api )?model names are",
)
_WRONG_PATH = _any_of(r"unexpected endpoint or method")
_REFUSED = _any_of(
    r"unsupported|not supported|(not|n't) support|unrecognized|unknown (parameter|field|name)|not permitted",
    r"not allowed|deprecated|unavailable|not enabled|cannot both|only .{0,30}(supported|allowed)|must be one of",
    r"invalid temperature|may only be set to|must be ['\"\\]*json_schema",
)
_OTHER_NAMES = {
    "response_format": r"json[_ ]?(schema|mode)|response[_ ]?(schema|format|mime)|structured output"
    r"|output_(format|config)|tool_?choice"
}
# Some errors quote the prompt or the reply, whose words say nothing about the account.
_QUOTED = re.compile(r"""(["'])(?:flagged_input|failed_generation|input|content)\1:\s*(["'])(?:\\.|(?!\2)[^\\])*\2""")


def classify(
    status: int | None,
    message: str,
    headers: Mapping[str, str] | None = None,
    *,
    sent: Collection[str] = (),
    now: datetime | None = None,
) -> Failure:
    """Classify a failure. `status` is None when no answer came. `sent` names the parameters that could be dropped."""
    now = now or datetime.now(UTC)
    message = _QUOTED.sub("", message[:1_000_000])[:20_000]
    cause = _brief(status, message)
    wait_s = retry_after(headers or {}, message, now)

    def cutoff(code: str) -> Failure:
        after_wait = now + timedelta(seconds=wait_s) if wait_s and wait_s > LONGEST_WAIT_S else None
        return Failure(Handling.CUTOFF, code, cause, reset_at=after_wait or reset_time(message, now, headers))

    # OpenRouter holds credit for the calls in flight, and asks a funded account to wait until they settle.
    if status == 402 and wait_s is not None and wait_s <= LONGEST_WAIT_S:
        return Failure(Handling.RETRY, "rate_limit", cause, wait_s=wait_s)
    if status == 402 or _NO_CREDIT.search(message):
        return cutoff("no_credit")
    if status == 413 or (_NEVER_FITS if status == 429 else _TOO_LONG).search(message):
        return Failure(Handling.ITEM_ERROR, "too_long", cause)
    if _NO_ACCESS.search(message):
        return Failure(Handling.STOP, "no_access", f"{cause}. Check the account's standing, region and billing")
    if status == 501 or _CANNOT_SERVE.search(message):
        return Failure(Handling.STOP, "no_model", f"{cause}. Choose a chat model that this endpoint can serve")
    if status == 400 and _THROTTLED.search(message):
        status = 429
    if status == 429:
        # Gemini words its per-minute limit as a spent quota, and asks for a two-second wait on its daily one.
        passing = _SHORT_WINDOW.search(message) or wait_s is not None
        if _LONG_WINDOW.search(message) or _NO_ALLOWANCE.search(message) or (_QUOTA.search(message) and not passing):
            return cutoff("quota")
    if status in (400, 403) and _FILTERED.search(message):
        return Failure(Handling.ITEM_ERROR, "filtered", cause)
    if status in (401, 403, 407) or _BAD_KEY.search(message):
        return Failure(Handling.STOP, "bad_key", f"{cause}. Check the key, and that it may use this model")
    if status in (400, 404, 422) and (parameter := _refused_parameter(message, sent)):
        return Failure(Handling.DROP_PARAMETER, "parameter", cause, parameter=parameter)
    if status in (301, 302, 307, 308, 404, 405, 410) or (status not in (429, 503) and _NO_MODEL.search(message)):
        return Failure(Handling.STOP, "no_model", f"{cause}. Check the model's name, its provider prefix and api_base")
    if status is None or status in (408, 409, 424, 425, 429, 498, 499) or status >= 500:
        if wait_s and wait_s > LONGEST_WAIT_S:
            return cutoff("quota")
        return Failure(Handling.RETRY, "rate_limit" if status in (429, 529) else "unavailable", cause, wait_s=wait_s)
    return Failure(Handling.ITEM_ERROR, "refused", cause)


def classify_no_reply(body: str, *, sent: Collection[str] = ()) -> Failure:
    """An HTTP 200 that holds no reply. Gateways put the real status in the body."""
    if _WRONG_PATH.search(body):
        remedy = "Check api_base; for an OpenAI-compatible server it ends in /v1"
        return Failure(Handling.STOP, "no_model", f"the server does not know the path: {body[:200]!r}. {remedy}")
    if not re.search(r"""["']error["']:\s*[{"']""", body):
        return Failure(Handling.RETRY, "unavailable", f"the answer holds no reply; check api_base: {body[:200]!r}")
    status = re.search(r"""["'](?:code|status)["']:\s*["']?([45]\d\d)\b""", body)
    return classify(int(status[1]) if status else None, body, sent=sent)


def broken_off(ending: str) -> Failure:
    return Failure(Handling.RETRY, "unavailable", f"the provider broke off its reply ({ending})")


def timed_out(timeout_s: float) -> Failure:
    return Failure(Handling.RETRY, "timeout", f"no reply within {timeout_s:g} s; raise `timeout`")


def _refused_parameter(message: str, sent: Collection[str]) -> str | None:
    """The first sent parameter that a refusal names."""
    if not _REFUSED.search(message):
        return None
    patterns = {name: rf"\b({_OTHER_NAMES.get(name, '(?!)')}|{re.escape(name)}\b)" for name in sent}
    named = {name: re.search(pattern, message, re.I) for name, pattern in patterns.items()}
    return min(((found.start(), name) for name, found in named.items() if found), default=(0, None))[1]


def _brief(status: int | None, message: str) -> str:
    """The provider's own sentence, without the wrappers around it."""
    inner = re.search(r"""["']message["']:\s*(["'])((?:\\.|(?!\1)[^\\]){1,2000})\1""", message)
    text = inner[2] if inner else re.sub(r"(litellm\.)?\w+(Error|Exception):? (- )?", "", message)
    text = " ".join(text.split())[:400].rstrip(".")
    return f"HTTP {status}: {text}" if status else text
