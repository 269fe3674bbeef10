"""Whoever can use Prefect's API can run commands with the user's keys, so no web page but its own UI may."""

import re

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# Any port, since an ssh tunnel may have its own. Another name could be a site that has pointed its DNS at loopback.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_REFUSAL = "This server answers only its own UI and programs, at 127.0.0.1 or localhost."


def same_origin_only(app: ASGIApp) -> ASGIApp:
    """Wrap an app to refuse the requests that a browser makes for another site. A link to the UI still opens."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_welcome(Headers(scope=scope)):
            await app(scope, receive, send)
        else:
            refusal = PlainTextResponse(_REFUSAL, 403) if scope["type"] == "http" else WebSocketClose()
            await refusal(scope, receive, send)

    return guarded


def _is_welcome(headers: Headers) -> bool:
    host = headers.get("host", "")
    own = f"http://{host}"
    # A browser sends no Origin for a frame, a script or an image.
    is_embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and (
        headers.get("sec-fetch-dest") != "document"
    )
    return bool(_LOOPBACK.fullmatch(host)) and headers.get("origin", own) == own and not is_embedded
