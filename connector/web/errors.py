"""Turns every failure into a page that tells the user what to do."""

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from lector.adapters.documents.pages.content import DeckChanged
from lector.adapters.lti.claims import LaunchRefused
from lector.connector.access.errors import AccessDenied
from lector.connector.store.database import StoreError
from lector.connector.web.context import PageError
from lector.connector.web.i18n import translator_for
from lector.connector.web.rendering import render
from lector.connector.web.wanted_slide import remember_slide
from lector.scoring.errors import LectorError

_BY_STATUS = {404: "not_found", 405: "not_found", 413: "too_large"}
_SIGNED_OUT = ("bad_link", "session_over", "left", "replaced", "role_changed", "erased_since")
_MISSING = ("no_deck", "unknown_course", "teacher_first", "not_followed", "link_gone", "link_unmatched")
_DENIALS = dict.fromkeys(_SIGNED_OUT, 401) | dict.fromkeys(_MISSING, 404) | {"not_refreshed": 503}
_DENIALS |= {"too_many_annotations": 409}
_RETRY_AFTER_S = {"too_fast": 60, "busy": 2}

log = structlog.get_logger()


def explain_failures(app: FastAPI) -> None:
    for kind in (PageError, AccessDenied, LectorError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)


async def _explain(request: Request, error: Exception) -> Response:
    shown = _page_error(error)
    if shown.detail:
        log.warning("A launch was refused", problem=shown.detail)
    message = {"reason": shown.reason, "detail": shown.detail}
    response = render(request, translator_for(request), "notice.html", shown.status, **message)
    if wait_s := _RETRY_AFTER_S.get("busy" if isinstance(error, StoreError) else shown.reason):
        response.headers["Retry-After"] = str(wait_s)
    if shown.status == 401:
        remember_slide(request, response, request.app.state.context)
    return response


def _page_error(error: Exception) -> PageError:
    match error:
        case PageError():
            return error
        case AccessDenied():
            return PageError(_DENIALS.get(error.reason, 403), error.reason, error.detail)
        case DeckChanged():
            return PageError(409, "old_revision")
        case LaunchRefused():
            return PageError(403, "bad_launch", str(error))
        case HTTPException():
            return PageError(error.status_code, _BY_STATUS.get(error.status_code, "bad_request"))
        case RequestValidationError():
            return PageError(400, "bad_request")
        case LectorError():
            log.warning("A page failed", problem=str(error))
    return PageError(503 if isinstance(error, StoreError) else 500, "failed")
