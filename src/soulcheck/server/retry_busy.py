"""Prefect's server answers 503 when two writes to SQLite collide. Its Python client asks again; its UI does not."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUSY = 503
_PAUSES_S = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def retry_on_busy(app: ASGIApp) -> ASGIApp:
    """Wrap an app to repeat a request that met a busy database, so that a click in the UI is not lost."""

    async def patient(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        request = [await receive()]
        while request[-1].get("more_body"):
            request.append(await receive())

        async def answered(*, last: bool) -> bool:
            unread, busy = iter(request), False

            async def replay() -> Message:
                return next(unread, None) or await receive()

            async def send_unless_busy(message: Message) -> None:
                nonlocal busy
                busy = busy or (message.get("status") == _BUSY and not last)
                if not busy:
                    await send(message)

            try:
                await app(dict(scope), replay, send_unless_busy)
            except Exception:
                if not busy:  # Starlette raises the error again once it has answered.
                    raise
            return not busy

        for pause in _PAUSES_S:
            if await answered(last=False):
                return None
            await asyncio.sleep(pause)
        await answered(last=True)
        return None

    return patient
