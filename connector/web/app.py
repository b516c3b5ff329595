"""Puts the pages, the reader and the API together."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from lector.connector.config.settings import Settings
from lector.connector.store.database import Store
from lector.connector.web import (
    admin,
    annotations,
    deck_downloads,
    lti,
    picker,
    reader,
    reading,
    registration,
    search,
    sign_in,
    slides,
    student,
)
from lector.connector.web.api.app import build_api
from lector.connector.web.context import AppContext
from lector.connector.web.errors import explain_failures
from lector.connector.web.middleware import SecurityHeadersMiddleware
from lector.connector.web.teacher import (
    contact,
    downloads,
    heatmap,
    overview,
    past_reading,
    prerequisites,
    quizzes,
    slide_times,
    students,
    topics,
    uploads,
)

MOST_BODY_BYTES = 64 * 1024


def build_site(store: Store, settings: Settings) -> ASGIApp:
    app = FastAPI(openapi_url=None, max_body_size=MOST_BODY_BYTES)
    app.state.context = AppContext(store, settings)
    explain_failures(app)
    app.mount("/api/v1", build_api(store, settings))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for pages in (
        # Routers are tried in this order, so those of a page turn come first.
        slides,
        reading,
        sign_in,
        lti,
        registration,
        admin,
        overview,
        heatmap,
        slide_times,
        students,
        contact,
        quizzes,
        topics,
        past_reading,
        prerequisites,
        downloads,
        student,
        annotations,
        reader,
        search,
        deck_downloads,
        picker,
        uploads,
    ):
        app.include_router(pages.router)
    return SecurityHeadersMiddleware(app, store, settings.lti)
