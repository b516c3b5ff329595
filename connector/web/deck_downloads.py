"""Serves a deck as a PDF where its teacher allows that, and lets the teacher decide."""

import re
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Response
from fastapi.responses import FileResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool

from lector.connector.access.decks import open_deck
from lector.connector.pipeline.slides.downloads import allow_download, downloadable, record_download
from lector.connector.pipeline.slides.pages import ShownRevision
from lector.connector.store.deck_files import newest_revision
from lector.connector.store.queries.matrix import StoredDeck
from lector.connector.web.context import PageError
from lector.connector.web.current_user import CurrentUser, TheFormUser, TheUser, require_editor
from lector.connector.web.slides import explained

router = APIRouter(prefix="/{role}/{course:int}/decks/{number:int}/download")


@router.get("")
async def download(user: TheUser, number: int) -> Response:
    deck, shown = await run_in_threadpool(_open, user, number)
    with explained(shown):
        file = await user.context.pages.download(shown)
    if not user.teaches:
        await run_in_threadpool(record_download, user.store, user.course, deck, user.session.learner)
    name = quote(re.sub(r"\.[^.]*$", "", deck.name) + ".pdf", safe="")
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{name}", "Cache-Control": "no-store"}
    return FileResponse(file, media_type="application/pdf", headers=headers)


@router.post("", dependencies=[Depends(require_editor)])
def allow(user: TheFormUser, number: int, allowed: Annotated[bool, Form()]) -> Response:
    with user.store.read() as db:
        deck = open_deck(db, user, number)
    if allowed and not deck.has_pictures:
        raise PageError(422, "no_pdf")
    allow_download(user.store, number, allowed=allowed)
    return RedirectResponse(f"{user.session.home}decks#download-{number}", 303)


def _open(user: CurrentUser, number: int) -> tuple[StoredDeck, ShownRevision]:
    with user.store.read() as db:
        deck = open_deck(db, user, number)
        if not downloadable(db, [deck]):
            raise PageError(403, "no_download")
        file = newest_revision(db, deck)
    return deck, user.context.pages.load(user.course.number, file)
