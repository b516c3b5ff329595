"""Remembers the slide that a browser asked for while it was signed out, so that its sign-in leads there."""

import re
from typing import NamedTuple

from fastapi import Request, Response

from lector.connector.web.context import AppContext

_COOKIE, _LASTS_S = "lector-slide", 15 * 60
_ADDRESS = re.compile(r"/(?:student|teacher)/([0-9]{1,18})/decks/([0-9]{1,18})\?([0-9]{1,9})")
_VALUE = re.compile(r"([0-9]{1,18})\.([0-9]{1,18})\.([0-9]{1,9})")


class WantedSlide(NamedTuple):
    deck: int
    page: int


def remember_slide(request: Request, response: Response, context: AppContext) -> None:
    if found := _ADDRESS.fullmatch(f"{request.url.path}?{request.query_params.get('page')}"):
        context.set_cookie(response, _COOKIE, ".".join(found.groups()), "/", _LASTS_S)


def wanted_slide(request: Request, course: int) -> WantedSlide | None:
    found = _VALUE.fullmatch(request.cookies.get(_COOKIE, ""))
    return WantedSlide(int(found[2]), int(found[3])) if found and int(found[1]) == course else None


def forget_slide(response: Response, context: AppContext) -> None:
    context.set_cookie(response, _COOKIE, "", "/", 0)
