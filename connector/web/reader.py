"""Serves the list of decks, the built-in reader and its pictures."""

from enum import IntEnum
from functools import lru_cache
from pathlib import Path

from fastapi import APIRouter, Response

from lector.adapters.documents.sandbox import page_picture
from lector.adapters.materials.files import fingerprint
from lector.connector.access.confirmation import is_unconfirmed
from lector.connector.access.decks import open_deck, open_decks
from lector.connector.access.tickets import issue_ticket
from lector.connector.store import surrogate_ids
from lector.connector.store.deck_texts import load_text
from lector.connector.web.context import PageError
from lector.connector.web.current_user import TheUser
from lector.scoring.topics.normalize import is_japanese

router = APIRouter(prefix="/{role}/{course:int}")


class _Width(IntEnum):
    THUMBNAIL = 400
    PHONE = 1000
    SCREEN = 1800


@router.get("/decks")
def decks(user: TheUser) -> Response:
    with user.store.read() as db:
        shown = list(open_decks(db, user).values())
        covers = {deck.number: load_text(db, deck.text).slides[0].title for deck in shown}
        unconfirmed = is_unconfirmed(db, user.settings, user.course.number)
    return user.page("decks.html", decks=shown, covers=covers, unconfirmed=unconfirmed)


@router.get("/decks/{number:int}")
def reader(user: TheUser, number: int, page: int = 1) -> Response:
    with user.store.read() as db:
        deck = open_deck(db, user, number)
        slides = load_text(db, deck.text).slides
    return user.page(
        "reader.html",
        deck=deck,
        slides=slides,
        current=min(max(page, 1), len(slides)),
        pictures=deck.has_pictures,
        language_of=lambda slide: "ja" if is_japanese(slide.title + slide.body) else "en",
        ticket="" if user.teaches else issue_ticket(user, deck),
        now_ms=user.store.clock() // 1000,
    )


@router.get("/decks/{number:int}/{page:int}.png")
def picture(user: TheUser, number: int, page: int, width: _Width = _Width.SCREEN) -> Response:
    with user.store.read() as db:
        deck = open_deck(db, user, number)
    if not deck.has_pictures or not 1 <= page <= len(deck.version.slides):
        raise PageError(404, "not_found")
    file_id, _ = fingerprint(deck.path)
    headers = {"ETag": f'"{surrogate_ids.digest(file_id).hex()}"'}
    if user.request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(_drawn(deck.path, file_id, page, width.value), media_type="image/png", headers=headers)


@lru_cache(maxsize=128)
def _drawn(path: Path, _fingerprint: str, page: int, width_px: int) -> bytes:
    """Draw a page. The result is cached, because a class in a lecture turns to the same page at once."""
    return page_picture(path, page, width_px)
