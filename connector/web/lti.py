"""Serves the LTI login and launch, and the page that says how to register the tool."""

from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from lector.adapters.lti.keys import new_private_key, public_key_set
from lector.adapters.lti.oidc import LOGIN_LASTS_S, Platform
from lector.connector.access.launches import grant
from lector.connector.access.signing_keys import signing_secret, stored_key
from lector.connector.web.context import AppContext, PageError, TheApp
from lector.connector.web.current_user import browsers_of
from lector.connector.web.i18n import translator_for
from lector.connector.web.rendering import render
from lector.connector.web.sign_in import limit_entries, sign_in

_PROBE = "lector-probe"
_LOGIN_FIELDS = ("iss", "login_hint", "lti_message_hint", "client_id", "lti_deployment_id", "target_link_uri")


async def _fields(request: Request) -> dict[str, str]:
    given = request.query_params if request.method == "GET" else await request.form(max_files=0)
    return {name: str(value) for name, value in given.items()}


_Fields = Annotated[dict[str, str], Depends(_fields)]
router = APIRouter(dependencies=[Depends(limit_entries)])


@router.get("/lti")
def registration(request: Request, context: TheApp) -> Response:
    web, registered = context.settings.web, bool(context.platform)
    return render(request, translator_for(request), "registration.html", web=web, registered=registered)


@router.get("/lti/keys")
def keys(context: TheApp) -> dict[str, Any]:
    return public_key_set(stored_key(context.store, "lti", new_private_key))


@router.api_route("/lti/login", methods=["GET", "POST"])
def login(request: Request, context: TheApp, fields: _Fields) -> Response:
    launch_url = f"{context.settings.web.address}/lti/launch"
    begun = _platform(context).login(fields, launch_url, signing_secret(context.store))
    if _PROBE not in request.cookies:
        return _try_a_cookie(request, context, fields)
    response = RedirectResponse(begun.url, 303)
    context.set_cookie(response, begun.state, begun.state, "/lti/launch", LOGIN_LASTS_S)
    return response


@router.post("/lti/launch")
def launch(request: Request, context: TheApp, fields: _Fields) -> Response:
    launched = _platform(context).launch(fields, request.cookies, signing_secret(context.store))
    response = sign_in(context, grant(context.store, context.settings, launched, browsers_of(request)))
    context.set_cookie(response, fields["state"], "", "/lti/launch", 0)
    return response


def _platform(context: AppContext) -> Platform:
    if context.platform is None:
        raise PageError(403, "bad_launch", "no platform is registered; see /lti")
    return context.platform


def _try_a_cookie(request: Request, context: AppContext, fields: dict[str, str]) -> Response:
    """Test whether the browser keeps our cookies. This comes first, as Moodle answers a login only once."""
    kept = {name: fields[name] for name in _LOGIN_FIELDS if name in fields}
    again = f"/lti/login?{urlencode(kept)}"
    if "tried" in fields:
        return render(request, translator_for(request), "new_window.html", again=again)
    response = RedirectResponse(f"{again}&tried=1", 303)
    context.set_cookie(response, _PROBE, "1", "/lti/login", None)
    return response
