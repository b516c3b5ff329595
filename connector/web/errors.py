"""Whatever goes wrong, the visitor gets a page that says what to do."""

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from lector.adapters.lti.claims import LaunchRefused
from lector.connector.store.database import StoreError
from lector.connector.web.context import PageError
from lector.connector.web.i18n import translator_for
from lector.connector.web.rendering import render
from lector.scoring.errors import LectorError

_BY_STATUS = {404: "not_found", 405: "not_found", 413: "too_large"}

log = structlog.get_logger()


def explain_failures(app: FastAPI) -> None:
    for kind in (PageError, LectorError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)


async def _explain(request: Request, error: Exception) -> Response:
    refusal = _refusal(error)
    if refusal.detail:
        log.warning("A launch was refused", problem=refusal.detail)
    words = translator_for(request)
    response = render(
        request, words, "notice.html", refusal.status, reason=refusal.reason, detail=refusal.detail
    )
    if refusal.status == 429:
        response.headers["Retry-After"] = "60"
    return response


def _refusal(error: Exception) -> PageError:
    match error:
        case PageError():
            return error
        case LaunchRefused():
            return PageError(403, "bad_launch", str(error))
        case HTTPException():
            return PageError(error.status_code, _BY_STATUS.get(error.status_code, "bad_request"))
        case RequestValidationError():
            return PageError(400, "bad_request")
        case LectorError():
            log.warning("A page failed", problem=str(error))
    return PageError(503 if isinstance(error, StoreError) else 500, "failed")
