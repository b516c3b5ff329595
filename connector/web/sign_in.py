"""Signs users in by a signed link, sets a new session's cookies, and signs users out."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from lector.connector.access.errors import AccessDenied
from lector.connector.access.links import check_link
from lector.connector.access.sign_ins import NewSession, check_session, sign_out, start_session
from lector.connector.web.context import AppContext, PageError, TheApp
from lector.connector.web.current_user import (
    BROWSER_COOKIE,
    COOKIE,
    UNPARTITIONED_COOKIE,
    TheFormUser,
    browsers_of,
)
from lector.connector.web.i18n import translator_for
from lector.connector.web.rendering import render
from lector.connector.web.wanted_slide import forget_slide, wanted_slide


async def limit_entries(request: Request, context: TheApp) -> None:
    address = request.client and request.client.host
    context.limit_rate(context.settings.web.entries_per_minute, "entry", address)


router = APIRouter()
_LIMITED = [Depends(limit_entries)]


@router.get("/", dependencies=_LIMITED)
def front() -> None:
    raise PageError(401, "no_session")


@router.get("/enter", dependencies=_LIMITED)
def enter(request: Request, context: TheApp, link: str = "") -> Response:
    granted = check_link(context.store, link)
    new = start_session(context.store, context.settings, granted, browsers_of(request))
    return sign_in(request, context, new)


@router.post("/{role}/{course:int}/signed-in", status_code=204)
def signed_in(_: TheFormUser) -> None:
    """Tell a page that comes back into view whether its sign-in still lasts."""


@router.post("/{role}/{course:int}/leave", dependencies=_LIMITED)
def leave(
    request: Request, context: TheApp, form_token: Annotated[str, Form(pattern="^[0-9a-f]*$")] = ""
) -> Response:
    session = None
    with suppress(AccessDenied):
        session = check_session(context.store, request.cookies.get(COOKIE, ""), "")
    ours = request.headers.get("sec-fetch-site") == "same-origin"
    sign_out(context.store, context.settings, form_token, session, browsers_of(request), from_our_page=ours)
    translator = translator_for(request, session.language if session else "")
    response = render(request, translator, "notice.html", reason="left")
    if session:
        context.set_cookie(response, COOKIE, "", session.home, 0)
    return response


def sign_in(request: Request, context: AppContext, new: NewSession, page: str = "") -> Response:
    """Set a new session's cookies, which end with the browser, and redirect to a page below its home."""
    wanted = None if page or new.session.role == "admin" else wanted_slide(request, new.session.course)
    page = f"decks/{wanted.deck}?page={wanted.page}" if wanted else page
    response = RedirectResponse(new.session.home + page, 303)
    if wanted:
        forget_slide(response, context)
    context.set_cookie(response, COOKIE, new.token, new.session.home, None)
    context.set_cookie(response, BROWSER_COOKIE, new.browser, "/", None)
    if context.settings.web.secure:
        response.set_cookie(UNPARTITIONED_COOKIE, new.browser, secure=True, httponly=True, samesite="none")
    return response
