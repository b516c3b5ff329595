"""The ways in and out: a signed link, an LTI launch, and signing out."""

import time
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from lector.adapters.lti.keys import new_private_key, public_key_set
from lector.adapters.lti.oidc import LOGIN_LASTS_S, Platform
from lector.connector.access.launches import grant
from lector.connector.access.signed_tokens import Link, home, verified
from lector.connector.access.signing_keys import signing_secret, stored_key
from lector.connector.web.context import AppContext, PageError, TheApp
from lector.connector.web.current_user import COOKIE, TheFormUser, admit
from lector.connector.web.i18n import translator_for
from lector.connector.web.rendering import render

_PROBE = "lector-probe"
_LOGIN_FIELDS = ("iss", "login_hint", "lti_message_hint", "client_id", "lti_deployment_id", "target_link_uri")


async def _pace(request: Request, portal: TheApp) -> None:
    portal.pace(portal.settings.web.entries_per_minute, "entry", request.client and request.client.host)


async def _fields(request: Request) -> dict[str, str]:
    given = request.query_params if request.method == "GET" else await request.form(max_files=0)
    return {name: str(value) for name, value in given.items()}


_Fields = Annotated[dict[str, str], Depends(_fields)]
router = APIRouter(dependencies=[Depends(_pace)])


@router.get("/")
def front() -> None:
    raise PageError(401, "no_session")


@router.get("/enter")
def enter(portal: TheApp, link: str = "") -> Response:
    if not (granted := verified(signing_secret(portal.store), Link, link)):
        raise PageError(401, "bad_link")
    return admit(portal, granted)


@router.post("/{role}/{course:int}/leave")
def leave(visitor: TheFormUser) -> Response:
    response = render(visitor.request, visitor.words, "notice.html", reason="left")
    visitor.portal.set_cookie(response, COOKIE, "", visitor.session.home, 0)
    return response


@router.get("/lti")
def registration(request: Request, portal: TheApp) -> Response:
    web = portal.settings.web
    return render(
        request, translator_for(request), "registration.html", web=web, registered=bool(portal.platform)
    )


@router.get("/lti/keys")
def keys(portal: TheApp) -> dict[str, Any]:
    return public_key_set(stored_key(portal.store, "lti", new_private_key))


@router.api_route("/lti/login", methods=["GET", "POST"])
def login(request: Request, portal: TheApp, fields: _Fields) -> Response:
    launch_url = f"{portal.settings.web.address}/lti/launch"
    begun = _platform(portal).login(fields, launch_url, signing_secret(portal.store))
    if _PROBE not in request.cookies:
        return _try_a_cookie(request, portal, fields)
    response = RedirectResponse(begun.url, 303)
    portal.set_cookie(response, begun.state, begun.state, "/lti/launch", LOGIN_LASTS_S)
    return response


@router.post("/lti/launch")
def launch(request: Request, portal: TheApp, fields: _Fields) -> Response:
    launched = _platform(portal).launch(fields, request.cookies, signing_secret(portal.store))
    granted = grant(portal, launched, int(time.time() + portal.settings.web.session_hours * 3600))
    response = admit(portal, granted, launched.locale[:2].lower())
    portal.set_cookie(response, fields["state"], "", "/lti/launch", 0)
    # A teacher's session must not wait on a shared computer for the next student.
    portal.set_cookie(
        response, COOKIE, "", home("student" if launched.teacher else "teacher", granted.course), 0
    )
    return response


def _platform(portal: AppContext) -> Platform:
    if portal.platform is None:
        raise PageError(403, "bad_launch", "no platform is registered; see /lti")
    return portal.platform


def _try_a_cookie(request: Request, portal: AppContext, fields: dict[str, str]) -> Response:
    """Moodle answers a login once only, so a browser that drops our cookies must be found out before."""
    kept = {name: fields[name] for name in _LOGIN_FIELDS if name in fields}
    if "tried" in fields:
        return render(
            request, translator_for(request), "new_window.html", again=f"/lti/login?{urlencode(kept)}"
        )
    response = RedirectResponse(f"/lti/login?{urlencode(kept)}&tried=1", 303)
    portal.set_cookie(response, _PROBE, "1", "/lti/login", None)
    return response
