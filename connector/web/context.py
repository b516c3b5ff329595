"""Holds what all requests share: the store, the settings, the caches and the rate limiter."""

from functools import cache
from typing import Annotated

from fastapi import Depends, Request, Response

from lector.adapters.lti.keys import PlatformKeys
from lector.adapters.xapi.parser import StatementParser
from lector.connector.analytics.figure_cache import FigureCache
from lector.connector.config.settings import Settings
from lector.connector.pipeline.slides.pages import DeckPages
from lector.connector.store.database import Store
from lector.connector.web.rate_limiter import RateLimiter


class PageError(Exception):
    """A request is refused. `reason` is the key of the user's message; `detail` is for the administrator."""

    def __init__(self, status: int, reason: str, detail: str = "") -> None:
        self.status, self.reason, self.detail = status, reason, detail


class AppContext:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.settings = store, settings
        self.platform_keys = cache(PlatformKeys)
        self.figures = FigureCache()
        self.parser = StatementParser(settings.readers)
        self.pages = DeckPages(store, settings)
        self._limiter = RateLimiter()

    def limit_rate(self, per_minute: int, *who: object, cost: int = 1) -> None:
        """Refuse the request if its sender has used up this minute's allowance in this process."""
        if self._limiter.count(who, cost) > per_minute:
            raise PageError(429, "too_fast")

    def set_cookie(self, response: Response, name: str, value: str, path: str, age_s: int | None) -> None:
        """Set a cookie. It is partitioned, so that strict browsers keep it inside Moodle's frame."""
        framed = "Secure; SameSite=None; Partitioned" if self.settings.web.secure else "SameSite=Lax"
        lasts = "" if age_s is None else f"; Max-Age={age_s}"
        # Starlette can write `Partitioned` only from Python 3.14 on.
        response.headers.append("Set-Cookie", f"{name}={value}; Path={path}; HttpOnly; {framed}{lasts}")


def context_of(request: Request) -> AppContext:
    context: AppContext = request.app.state.context
    return context


async def _context(request: Request) -> AppContext:
    return context_of(request)


TheApp = Annotated[AppContext, Depends(_context)]
