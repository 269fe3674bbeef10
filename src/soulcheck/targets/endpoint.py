"""A subject behind any HTTP endpoint that takes JSON."""

import json
import re
import time
import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx
from jmespath.exceptions import JMESPathError

from soulcheck import limits
from soulcheck.records import Usage
from soulcheck.spec.endpoint import PLACEHOLDERS, compile_path, fill_body
from soulcheck.spec.targets import Subject
from soulcheck.targets.endings import is_broken_off
from soulcheck.targets.exchange import Reply, Request, Responder
from soulcheck.targets.failures import CallFailed, Failure, Handling, broken_off, classify, classify_no_reply, timed_out
from soulcheck.targets.keys import KeyRedactor, key_for
from soulcheck.targets.transport import Oversize, read_capped
from soulcheck.targets.wire import Body

_CHAT_BODY = {"prompt": "{prompt}", "messages": "{messages}", "system": "{system}"}
_CHAT_PATH = "not_null(reply, response, text, output, content, answer, message.content, choices[0].message.content)"
_LABEL_BODY = {"text": "{text}", "vocabulary": "{vocabulary}"}
_LABEL_PATH = "label"


class EndpointResponder(Responder):
    def __init__(self, subject: Subject, url: str, timeout: float, redactor: KeyRedactor, *, labels: bool) -> None:
        self.endpoint = url
        self.concurrency = subject.concurrency
        self._subject = subject
        self._timeout = timeout
        self._redactor = redactor
        self._labels = labels
        self._body = subject.body or (_LABEL_BODY if labels else _CHAT_BODY)
        self._path = compile_path(subject.path or (_LABEL_PATH if labels else _CHAT_PATH))
        # Only the variable that the spec names is read, so a provider's key never goes to this address.
        key = key_for(subject)
        self._headers = {"authorization": f"Bearer {key}"} if key else {}
        self._tls = httpx.create_ssl_context()

    async def reply(self, request: Request, dropped: Collection[str]) -> Reply:
        if request.system and not self._subject.sends("system", "messages"):
            cause = 'the endpoint would not see the system prompt under test; put "{system}" in its body'
            raise CallFailed(Failure(Handling.STOP, "no_system", cause))
        if request.turns > 1 and not self._subject.sends("messages", "session"):
            cause = 'the endpoint would not see earlier turns; put "{messages}" or "{session}" in its body'
            raise CallFailed(Failure(Handling.ITEM_ERROR, "no_history", cause))
        session = request.session or str(uuid.uuid4())
        started = time.monotonic()
        answer, content = await self._post(fill_body(self._body, _values(request, session)))
        if not answer.is_success:
            raise CallFailed(self._failure(answer, self._redactor.error(content) or answer.reason_phrase))
        plain = answer.headers.get("content-type", "").startswith("text/plain") and not self._subject.path
        usage = Usage(model=self._subject.source, latency_s=time.monotonic() - started)
        bodies = self._along_the_path(Body.parse(content))
        if error := next((body.error for body in bodies if body.error), None):
            raise CallFailed(classify_no_reply(self._redactor.error(json.dumps({"error": error}))))
        for body in bodies:
            if bad_ending := body.bad_ending():
                ending, detail = bad_ending
                if is_broken_off(ending):
                    raise CallFailed(broken_off(ending))
                return Reply(text=body.text or "", finish_reason=ending, finish_detail=detail, usage=usage)
        return Reply(text=self._selected(content, plain=plain), session=session, usage=usage)

    def _along_the_path(self, body: Body) -> list[Body]:
        """The reply and each object that holds its answer, since an endpoint may wrap a provider's reply."""
        path, bodies = self._subject.path or "", [body]
        for dot in re.finditer(r"\.", path):
            with suppress(ValueError, JMESPathError):
                bodies.append(Body(compile_path(path[: dot.start()]).search(body.document)))
        return bodies

    async def _post(self, body: object) -> tuple[httpx.Response, str]:
        try:
            async with (
                httpx.AsyncClient(verify=self._tls, timeout=self._timeout, headers=self._headers) as client,
                client.stream("POST", self.endpoint, json=body) as answer,
            ):
                received = await read_capped(answer)
        except Oversize:
            cause = f"the reply is over the limit of {limits.REPLY_BYTES:,} bytes"
            failure = Failure(Handling.ITEM_ERROR, "oversize", cause)
        except httpx.TimeoutException:
            failure = timed_out(self._timeout)
        except httpx.HTTPError as error:
            failure = classify(None, self._redactor.error(f"no answer from {self.endpoint}: {error}"))
        else:
            return answer, received.decode(answer.encoding or "utf-8", "replace").removeprefix("\ufeff")
        # Raised out here, so that httpx's exception, whose request holds the key, is not chained to it.
        raise CallFailed(failure)

    def _failure(self, answer: httpx.Response, message: str) -> Failure:
        said = f"HTTP {answer.status_code}: {' '.join(message.split())[: limits.CAUSE_CHARACTERS]}"
        if answer.status_code == 422:
            return Failure(Handling.STOP, "rejected", f"the endpoint rejected the request. {said}")
        failure = classify(answer.status_code, message, answer.headers)
        remedy = {"no_model": "Check the url", "bad_key": "Check the key that api_key_env names"}.get(failure.code)
        return replace(failure, cause=f"{said}. {remedy}") if remedy else failure

    def _selected(self, content: str, *, plain: bool) -> str:
        """What the path selects: text as it is, and anything else as JSON."""
        if not content.strip():
            return ""
        try:
            document = json.loads(content)
        except (ValueError, RecursionError):
            if plain:
                return content
            raise self._unreadable("the reply is not JSON", content) from None
        if not self._subject.path and not isinstance(document, dict):
            found = document
        else:
            try:
                found = self._path.search(document)
            except JMESPathError as error:
                raise self._unreadable(f"`path` failed ({error})", content) from None
        if found is None and not self._labels:
            raise self._unreadable("no text was found; set `path` to its place in the reply", content)
        if not self._subject.path and Body(document).has_text_in_parts:
            return Body(document).text or ""
        if self._labels:
            # Always a list, so that a token is never taken for JSON of its own.
            return json.dumps(found if isinstance(found, list) else [found], ensure_ascii=False)
        if isinstance(found, list) and all(isinstance(part, str) for part in found):
            return "\n".join(found)
        return found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)

    def _unreadable(self, problem: str, content: str) -> CallFailed:
        cause = f"{problem}: {self._redactor.error(content)[:200]}"
        return CallFailed(Failure(Handling.ITEM_ERROR, "unreadable", cause))


def _values(request: Request, session: str) -> dict[str, Any]:
    prompt = request.prompt
    known = {"prompt": prompt, "text": prompt, "messages": request.messages, "system": request.system}
    return {**dict.fromkeys(PLACEHOLDERS), **known, "session": session, "item": request.slot.item, **request.values}
