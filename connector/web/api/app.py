"""Builds the API as an application of its own, with its OpenAPI description."""

from typing import Any

import structlog
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from lector.connector.config.settings import Settings
from lector.connector.store.database import Store, StoreError
from lector.connector.web.api import courses, quizzes, risk, times, units
from lector.scoring.errors import LectorError

_REFUSALS: dict[int | str, dict[str, Any]] = {
    401: {"description": "The token is missing, unknown or revoked."},
    403: {"description": "The token does not cover the course."},
    404: {"description": "No course has this id."},
    503: {"description": "The store cannot be reached, or is being upgraded; try again."},
}

log = structlog.get_logger()


def build_api(store: Store, settings: Settings) -> FastAPI:
    """Build the API. FastAPI's documentation pages are off, because they load scripts from other hosts."""
    description = (
        "Time per topic and unit, quiz results, early warning and review advice. Every route only reads."
    )
    api = FastAPI(title="Lector", version="1", description=description, docs_url=None, redoc_url=None)
    api.state.store, api.state.settings = store, settings
    api.add_exception_handler(LectorError, _failed)
    for routes in (courses, times, units, quizzes, risk):
        api.include_router(routes.router, responses=_REFUSALS)
    return api


async def _failed(_: Request, error: Exception) -> JSONResponse:
    log.warning("A call of the API failed", problem=str(error))
    status, headers = (503, {"Retry-After": "2"}) if isinstance(error, StoreError) else (500, None)
    return JSONResponse({"detail": "The request failed; the server's log says why."}, status, headers)
