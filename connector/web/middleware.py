"""Adds security headers to every response, and logs every request."""

import time
from urllib.parse import urlsplit

import structlog
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors "
)

log = structlog.get_logger()


class SecurityHeadersMiddleware:
    """Lets only the platform frame the pages. It logs a route's pattern, never a query, address or person."""

    def __init__(self, app: ASGIApp, platform: str) -> None:
        self._app = app
        site = urlsplit(platform)
        self._headers = {
            "Content-Security-Policy": _POLICY + (f"{site.scheme}://{site.netloc}" if platform else "'none'"),
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Cache-Control", "private, no-cache" if "etag" in headers else "no-store")
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
                route = getattr(scope.get("route"), "path", None)
                ms = round(1000 * (time.monotonic() - started))
                log.info("Request", method=scope["method"], route=route, status=message["status"], ms=ms)
            await send(message)

        await self._app(scope, receive, send_with_headers)
