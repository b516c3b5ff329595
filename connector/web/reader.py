"""Serves the list of decks and the built-in reader."""

from dataclasses import dataclass

import msgspec
from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from lector.connector.access.confirmation import is_unconfirmed
from lector.connector.access.decks import open_deck, open_decks, renamed_deck
from lector.connector.access.tickets import issue_ticket
from lector.connector.pipeline.slides.downloads import download_counts, downloadable
from lector.connector.pipeline.slides.pages import ShownRevision, public_slides
from lector.connector.store.deck_files import newest_revision
from lector.connector.store.last_slides import last_pages
from lector.connector.store.queries.matrix import StoredDeck
from lector.connector.web.current_user import CurrentUser, TheUser

router = APIRouter(prefix="/{role}/{course:int}")


@dataclass(frozen=True, slots=True)
class _Opened:
    deck: StoredDeck
    shown: ShownRevision
    stopped: int | None
    downloadable: bool
    ticket: str


@router.get("/decks")
def decks(user: TheUser) -> Response:
    with user.store.read() as db:
        shown = open_decks(db, user)
        titles = {
            number: (slide.title for slide in public_slides(user.store, newest_revision(db, deck)))
            for number, deck in shown.items()
        }
        visible = user.scope(db).students if user.own_groups else None
        values = {
            "covers": {number: next(some, "") for number, some in titles.items()},
            "unconfirmed": is_unconfirmed(db, user.settings, user.course.number),
            "stopped": last_pages(db, user.session.learner, user.course.number, shown.values()),
            "downloadable": downloadable(db, shown.values()),
            "downloaded": download_counts(db, shown, visible) if user.teaches else {},
        }
    return user.page("decks.html", 200, decks=list(shown.values()), **values)


@router.get("/decks/{number:int}")
async def reader(user: TheUser, number: int, page: int | None = None) -> Response:
    opened = await run_in_threadpool(_open, user, number)
    if isinstance(opened, int):
        return RedirectResponse(f"{user.session.home}decks/{opened}{f'?page={page}' * bool(page)}", 303)
    deck, slides = opened.deck, opened.shown.slides
    outline = await user.context.pages.outline(opened.shown)
    wanted = (opened.stopped or 1) if page is None else page
    pages = [one for one in range(1, len(slides) + 1) if one not in outline.hidden] or [1]
    start = next((one for one in pages if one >= wanted), pages[-1])
    offered = opened.downloadable and outline.kind == "pictures"
    view = {
        "deck": number,
        "title": deck.label,
        "revision": deck.revision,
        "kind": outline.kind,
        "text_only": outline.kind == "text",
        "start": start,
        "resumed": page is None and start != pages[0],
        "download": f"{user.session.home}decks/{number}/download" if offered else None,
        "ticket": opened.ticket,
        "now": user.store.clock() // 1000,
        "pages": [{"title": one.title, "hidden": at in outline.hidden} for at, one in enumerate(slides, 1)],
        "contents": msgspec.to_builtins(list(outline.contents)),
    }
    return user.page("reader.html", view=view)


@router.get("/decks/{number:int}/revision")
def revision(user: TheUser, number: int) -> dict[str, int]:
    with user.store.read() as db:
        renamed = renamed_deck(db, user, number)
        return {"revision": (renamed[0] if renamed else open_deck(db, user, number)).revision}


def _open(user: CurrentUser, number: int) -> _Opened | int:
    """Open a deck, or return the number that it has had since it was renamed."""
    with user.store.read() as db:
        if renamed := renamed_deck(db, user, number):
            return renamed[1]
        deck = open_deck(db, user, number)
        file, allowed = newest_revision(db, deck), bool(downloadable(db, [deck]))
        stopped = last_pages(db, user.session.learner, user.course.number, [deck]).get(number)
    shown = user.context.pages.load(user.course.number, file)
    return _Opened(deck, shown, stopped, allowed, "" if user.teaches else issue_ticket(user, deck))
