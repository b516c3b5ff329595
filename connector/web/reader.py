"""The list of decks, the reader, its pictures, and its reports."""

from enum import IntEnum
from functools import lru_cache
from pathlib import Path

from fastapi import APIRouter, Response

from lector.adapters.documents.sandbox import page_picture
from lector.adapters.materials.files import fingerprint
from lector.connector.access.decks import has_pictures, is_unconfirmed, open_deck, open_decks
from lector.connector.access.signed_tokens import sign, verified
from lector.connector.pipeline.ingest.reader_reports import MOST_ACTIONS, Report, Ticket, record, ticket_for
from lector.connector.store import surrogate_ids
from lector.connector.store.deck_texts import load_text
from lector.connector.store.queries.matrix import stored_decks
from lector.connector.web.context import PageError
from lector.connector.web.current_user import TheUser
from lector.scoring.topics.normalize import is_japanese

_ACTIONS_PER_MINUTE = 10 * MOST_ACTIONS

router = APIRouter(prefix="/{role}/{course:int}")


class _Width(IntEnum):
    THUMBNAIL = 400
    PHONE = 1000
    SCREEN = 1800


@router.get("/decks")
def decks(visitor: TheUser) -> Response:
    with visitor.portal.store.read() as db:
        shown = [
            (deck, load_text(db, deck.text).slides[0].title) for deck in open_decks(db, visitor).values()
        ]
        unconfirmed = is_unconfirmed(db, visitor)
    return visitor.page("decks.html", decks=shown, unconfirmed=unconfirmed, has_pictures=has_pictures)


@router.get("/decks/{number:int}")
def reader(visitor: TheUser, number: int, page: int = 1) -> Response:
    with visitor.portal.store.read() as db:
        deck = open_deck(db, visitor, number)
        slides = load_text(db, deck.text).slides
    return visitor.page(
        "reader.html",
        deck=deck,
        slides=slides,
        current=min(max(page, 1), len(slides)),
        pictures=has_pictures(deck),
        language_of=lambda slide: "ja" if is_japanese(slide.title + slide.body) else "en",
        ticket="" if visitor.teaches else sign(visitor.secret, ticket_for(visitor, deck)),
        now_ms=visitor.portal.store.clock() // 1000,
    )


@router.get("/decks/{number:int}/{page:int}.png")
def picture(visitor: TheUser, number: int, page: int, width: _Width = _Width.SCREEN) -> Response:
    with visitor.portal.store.read() as db:
        deck = open_deck(db, visitor, number)
    if not has_pictures(deck) or not 1 <= page <= len(deck.edition.slides):
        raise PageError(404, "not_found")
    mark, _ = fingerprint(deck.path)
    tag = f'"{surrogate_ids.digest(mark).hex()}"'
    if visitor.request.headers.get("if-none-match") == tag:
        return Response(status_code=304, headers={"ETag": tag})
    return Response(_drawn(deck.path, mark, page, width.value), media_type="image/png", headers={"ETag": tag})


@router.get("/clock")
def clock(visitor: TheUser) -> int:
    return visitor.portal.store.clock() // 1000


@router.post("/reading")
def reading(visitor: TheUser, report: Report) -> dict[str, int]:
    """A deck that was withheld meanwhile still has its reading counted."""
    ticket, session = verified(visitor.secret, Ticket, report.ticket), visitor.session
    if ticket is None or (ticket.course, ticket.learner) != (session.course, session.learner):
        raise PageError(410 if ticket is None else 403, "not_yours")
    visitor.portal.pace(_ACTIONS_PER_MINUTE, "reading", session.learner, cost=len(report.actions))
    with visitor.portal.store.read() as db:
        deck = stored_decks(db, session.course)[ticket.deck]
    return {"recorded": record(visitor, ticket, deck, report.actions)}


@lru_cache(maxsize=128)
def _drawn(path: Path, _fingerprint: str, page: int, width_px: int) -> bytes:
    """A class in a lecture turns to the same page at once."""
    return page_picture(path, page, width_px)
