"""Adds security headers to every response, and logs every request."""

import time
from collections.abc import Iterable
from contextlib import suppress

import structlog
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lector.adapters.lti.platform import origin
from lector.adapters.lti.settings import LtiSettings
from lector.connector.access.framing import origins_of_course
from lector.connector.store.database import Store, StoreError

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "form-action {forms}; base-uri 'none'; frame-ancestors {frames}"
)
_MOST_COURSES = 2**63

log = structlog.get_logger()


def allow_form_to(request: Request, url: str) -> None:
    """Let the page that answers this request post a form to the site of this address."""
    request.state.form_origin = origin(url)


def allow_frame_in(request: Request, urls: Iterable[str]) -> None:
    """Let the sites of these addresses frame the page that answers this request, even an error page."""
    request.state.frame_origins = set(map(origin, urls)) - {""}


class SecurityHeadersMiddleware:
    """Lets only a page's own platform frame it. It logs a route's pattern, never a query or a person."""

    def __init__(self, app: ASGIApp, store: Store, settings: LtiSettings) -> None:
        self._app, self._store, self._settings = app, store, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Cache-Control", "private, no-cache" if "etag" in headers else "no-store")
                is_page = headers.get("content-type", "").startswith("text/html")
                headers.setdefault("Content-Security-Policy", await self._policy(scope, is_page))
                headers.setdefault("X-Content-Type-Options", "nosniff")
                headers.setdefault("Referrer-Policy", "no-referrer")
                route = getattr(scope.get("route"), "path", None)
                ms = round(1000 * (time.monotonic() - started))
                log.info("Request", method=scope["method"], route=route, status=message["status"], ms=ms)
            await send(message)

        await self._app(scope, receive, send_with_headers)

    async def _policy(self, scope: Scope, is_page: bool) -> str:
        state, course = scope.get("state", {}), scope.get("path_params", {}).get("course")
        frames = state.get("frame_origins")
        if frames is None and is_page and isinstance(course, int) and course < _MOST_COURSES:
            with suppress(StoreError):
                frames = await run_in_threadpool(origins_of_course, self._store, course)
        frames = {*(frames or [origin(self._settings.issuer)]), *self._settings.frame_origins}
        forms = f"'self' {state.get('form_origin', '')}"
        return _POLICY.format(forms=forms.strip(), frames=" ".join(sorted(frames)).strip() or "'none'")
