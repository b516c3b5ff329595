"""Signs users in, and signs them out."""

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from lector.connector.access.links import check_link
from lector.connector.access.sessions import start_session
from lector.connector.access.signed_tokens import Link, home
from lector.connector.web.context import AppContext, PageError, TheApp
from lector.connector.web.current_user import COOKIE, TheFormUser
from lector.connector.web.rendering import render


async def limit_entries(request: Request, context: TheApp) -> None:
    address = request.client and request.client.host
    context.limit_rate(context.settings.web.entries_per_minute, "entry", address)


router = APIRouter(dependencies=[Depends(limit_entries)])


@router.get("/")
def front() -> None:
    raise PageError(401, "no_session")


@router.get("/enter")
def enter(context: TheApp, link: str = "") -> Response:
    return sign_in(context, check_link(context.store, link))


@router.post("/{role}/{course:int}/leave")
def leave(user: TheFormUser) -> Response:
    response = render(user.request, user.translator, "notice.html", reason="left")
    user.context.set_cookie(response, COOKIE, "", user.session.home, 0)
    return response


def sign_in(context: AppContext, granted: Link, language: str = "") -> Response:
    """Start a session, whose cookie ends with the browser, and redirect to its first page."""
    token = start_session(context.store, context.settings, granted, language)
    response = RedirectResponse(path := home(granted.role, granted.course), 303)
    context.set_cookie(response, COOKIE, token, path, None)
    return response
