"""Serves the LTI login and launch, and the tool's public keys."""

from typing import Annotated, Any
from urllib.parse import urlencode, urlsplit

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from lector.adapters.lti.claims import Launch, LaunchRefused
from lector.adapters.lti.keys import public_key_set
from lector.adapters.lti.oidc import (
    LOGIN_LASTS_S,
    platform_of_launch,
    platform_of_login,
    start_login,
    verify_launch,
)
from lector.connector.access.framing import origins_of_platform
from lector.connector.access.launches import admit
from lector.connector.access.signing_keys import signing_secret
from lector.connector.store.platforms import all_platforms, tool_key
from lector.connector.web.context import AppContext, PageError, TheApp
from lector.connector.web.current_user import browsers_of
from lector.connector.web.i18n import translator_for
from lector.connector.web.middleware import allow_frame_in
from lector.connector.web.rendering import render
from lector.connector.web.sign_in import limit_entries, sign_in

_PROBE = "lector-probe"
_LOGIN_FIELDS = ("iss", "login_hint", "lti_message_hint", "client_id", "lti_deployment_id", "target_link_uri")


async def _fields(request: Request) -> dict[str, str]:
    given = request.query_params if request.method == "GET" else await request.form(max_files=0)
    return {name: str(value) for name, value in given.items()}


_Fields = Annotated[dict[str, str], Depends(_fields)]
router = APIRouter(dependencies=[Depends(limit_entries)])


@router.get("/lti/keys")
def keys(context: TheApp) -> dict[str, Any]:
    return public_key_set(tool_key(context.store))


@router.api_route("/lti/login", methods=["GET", "POST"])
def login(request: Request, context: TheApp, fields: _Fields) -> Response:
    store, settings = context.store, context.settings
    # An unknown platform gets only a refusal, which must be readable in its frame.
    allow_frame_in(request, [fields.get("iss", ""), request.headers.get("referer", "")])
    with store.read() as db:
        platform = platform_of_login(all_platforms(db, settings), fields)
    allow_frame_in(request, origins_of_platform(store, platform))
    begun = start_login(platform, fields, f"{settings.web.address}/lti/launch", signing_secret(store))
    if _PROBE not in request.cookies:
        return _try_a_cookie(request, context, fields, platform.origin)
    response = RedirectResponse(begun.url, 303)
    context.set_cookie(response, begun.state, begun.state, "/lti/launch", LOGIN_LASTS_S)
    return response


@router.post("/lti/launch")
def launch(request: Request, context: TheApp, fields: _Fields) -> Response:
    launched = _verified(request, context, fields)
    admission = admit(context.store, context.settings, launched, browsers_of(request))
    response = sign_in(request, context, admission.new, admission.page)
    context.set_cookie(response, fields["state"], "", "/lti/launch", 0)
    return response


def _verified(request: Request, context: AppContext, fields: dict[str, str]) -> Launch:
    store, state = context.store, fields.get("state", "")
    with store.read() as db:
        platform = platform_of_launch(all_platforms(db, context.settings), state)
    allow_frame_in(request, origins_of_platform(store, platform))
    if request.cookies.get(state) != state:
        _require_https(request, context, platform.origin)
        raise LaunchRefused(
            "the browser has no cookie of this login, which was used before, was started in another browser, "
            f"or took over {LOGIN_LASTS_S // 60} minutes"
        )
    keys = context.platform_keys(platform.keyset_url)
    launched = verify_launch(platform, keys, fields.get("id_token", ""), state, signing_secret(store))
    allow_frame_in(request, [launched.origin])
    return launched


def _try_a_cookie(request: Request, context: AppContext, fields: dict[str, str], site: str) -> Response:
    """Test whether the browser keeps our cookies. This comes first, as Moodle answers a login only once."""
    kept = {name: fields[name] for name in _LOGIN_FIELDS if name in fields}
    again = f"/lti/login?{urlencode(kept)}"
    if "tried" in fields:
        _require_https(request, context, site)
        return render(request, translator_for(request), "new_window.html", again=again)
    response = RedirectResponse(f"{again}&tried=1", 303)
    context.set_cookie(response, _PROBE, "1", "/lti", None)
    return response


def _require_https(request: Request, context: AppContext, site: str) -> None:
    """Explain a missing cookie. Over HTTP a browser sends none with a launch from another site."""
    web = context.settings.web
    ours, theirs = urlsplit(web.address), urlsplit(site)
    same_host = (ours.scheme, ours.hostname) == (theirs.scheme, theirs.hostname)
    if not (web.secure or same_host or _PROBE in request.cookies):
        raise PageError(403, "needs_https", f"web.url is {web.address}, and a launch from {site} needs HTTPS")
