"""Serves the page that says how to register the tool, and the address that registers it."""

from fastapi import APIRouter, Depends, Request, Response

from lector.adapters.lti.claims import CUSTOM_PARAMETERS
from lector.connector.access.platforms import register
from lector.connector.store.platforms import all_platforms
from lector.connector.web.context import PageError, TheApp
from lector.connector.web.i18n import translator_for
from lector.connector.web.middleware import allow_frame_in
from lector.connector.web.rendering import render
from lector.connector.web.sign_in import limit_entries

router = APIRouter(dependencies=[Depends(limit_entries)])


@router.get("/lti")
def instructions(request: Request, context: TheApp) -> Response:
    settings = context.settings
    with context.store.read() as db:
        issuers = list(dict.fromkeys(platform.issuer for platform in all_platforms(db, settings)))
    site = settings.lti.issuer or settings.moodle.url or next(iter(issuers), "…")
    return render(
        request,
        translator_for(request),
        "registration.html",
        web=settings.web,
        issuers=issuers,
        site=site,
        custom_parameters=CUSTOM_PARAMETERS,
    )


@router.get("/lti/register")
def register_platform(
    request: Request,
    context: TheApp,
    secret: str = "",
    openid_configuration: str = "",
    registration_token: str = "",
) -> Response:
    # No platform is known yet, and these pages offer nothing to click that a framing site could misuse.
    allow_frame_in(request, [openid_configuration, request.headers.get("referer", "")])
    if not openid_configuration:
        raise PageError(400, "paste_address")
    platform = register(context.store, context.settings, secret, openid_configuration, registration_token)
    return render(
        request, translator_for(request), "registered.html", web=context.settings.web, platform=platform
    )
