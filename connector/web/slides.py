"""Serves the pictures, text and images of a deck revision's pages.

These routes read their own parameters and use no dependency, which would cost more than all their other work.
"""

from collections.abc import Awaitable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec
from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from lector.adapters.documents.images import IMAGE_HEADERS
from lector.adapters.documents.limits import UnreadableDeck
from lector.adapters.documents.pages.content import DeckChanged
from lector.adapters.documents.pages.job_queue import Busy, Priority
from lector.adapters.documents.pages.records import PICTURE_TYPE
from lector.adapters.documents.rendering import code_stylesheet
from lector.connector.access.decks import open_revision
from lector.connector.access.sessions import User
from lector.connector.pipeline.slides.kept_files import kept_name
from lector.connector.pipeline.slides.pages import ShownRevision, text_html
from lector.connector.web.context import AppContext, PageError, context_of
from lector.connector.web.current_user import signed_in_user

T = TypeVar("T")
_WIDTHS = {str(px): px for px in (1600, 400, 1000, 2400)}
_PNG_WIDTHS = {str(px): px for px in (1800, 400, 1000)}
_PRIORITIES = {"view": Priority.IN_VIEW, "ahead": Priority.AHEAD, "thumbnail": Priority.THUMBNAIL}
_DECK = "/{role}/{course:int}/decks/{number:int}"
_KEPT_IN_BROWSER_S = 3600
_RUN_PAGES, _RUN_BYTES = 16, 256 * 1024

router = APIRouter()


@router.get(_DECK + "/{revision:int}/{page:int}.webp")
async def picture(request: Request) -> Response:
    width_px, priority = _choice(request, "width", _WIDTHS), _choice(request, "priority", _PRIORITIES)
    user, shown, page = await run_in_threadpool(_open, request)
    headers = _caching(user, shown)
    if not shown.drawn:
        raise PageError(422, "no_pictures")
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    drawing = context_of(request).pages.picture(shown, page, width_px, priority)
    return Response(await _read(shown, drawing), media_type=PICTURE_TYPE, headers=headers)


@router.get(_DECK + "/{revision:int}/{page:int}.json")
async def text(request: Request) -> Response:
    priority = _choice(request, "priority", _PRIORITIES)
    user, shown, page = await run_in_threadpool(_open, request)
    body, whole = await _text(context_of(request), user, shown, page, priority)
    return Response(body, media_type="application/json", headers=_caching(user, shown) if whole else {})


@router.get(_DECK + "/{revision:int}/{page:int}-{last:int}.json")
async def texts(request: Request) -> Response:
    """Serve the text of a run of pages, by page. The run ends early once it is large."""
    first, last = request.path_params["page"], request.path_params["last"]
    if not first <= last < first + _RUN_PAGES:
        raise PageError(400, "bad_request")
    user, shown, _ = await run_in_threadpool(_open, request)
    found, size, headers = dict[int, msgspec.Raw](), 0, _caching(user, shown)
    for page in range(first, min(last, len(shown.slides)) + 1):
        body, whole = await _text(context_of(request), user, shown, page, Priority.AHEAD)
        found[page], size, headers = msgspec.Raw(body), size + len(body), headers if whole else {}
        if size >= _RUN_BYTES:
            break
    return Response(msgspec.json.encode(found), media_type="application/json", headers=headers)


@router.get(_DECK + "/{revision:int}/images/{index:int}")
async def image(request: Request, index: int) -> Response:
    user, shown, _ = await run_in_threadpool(_open, request)
    if not (found := await context_of(request).pages.image(shown, index)):
        raise PageError(404, "not_found")
    return Response(found[0], media_type=found[1], headers=_caching(user, shown) | IMAGE_HEADERS)


@router.get(_DECK + "/{page:int}.png")
async def png(request: Request) -> Response:
    """Serve a page of the current revision, whichever that is."""
    user, shown, page = await run_in_threadpool(_open, request)
    width_px, headers = _choice(request, "width", _PNG_WIDTHS), {"ETag": _caching(user, shown)["ETag"]}
    if not shown.drawn:
        raise PageError(404, "not_found")
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    priority = Priority.THUMBNAIL if width_px == min(_PNG_WIDTHS.values()) else Priority.IN_VIEW
    drawing = context_of(request).pages.png(shown, page, width_px, priority)
    return Response(await _read(shown, drawing), media_type="image/png", headers=headers)


@router.get("/highlighting.css")
async def highlighting() -> Response:
    headers = {"Cache-Control": f"max-age={_KEPT_IN_BROWSER_S}"}
    return Response(_stylesheet(), media_type="text/css", headers=headers)


@contextmanager
def explained(shown: ShownRevision) -> Iterator[None]:
    """Turn a failure to draw into the status by which the reader knows what to do."""
    try:
        yield
    except Busy:
        raise PageError(503, "busy") from None
    except DeckChanged:
        if shown.file.replaced_us is not None:
            raise PageError(409, "old_revision") from None
        raise PageError(422, "no_pictures") from None
    except UnreadableDeck:
        raise PageError(422, "no_pictures") from None


async def _text(
    context: AppContext, user: User, shown: ShownRevision, page: int, priority: Priority
) -> tuple[bytes, bool]:
    """Return a page's JSON, and whether it is whole. Bare text stands in for a page that may come later."""
    pages, file, layer, html = context.pages, shown.file, None, None
    if shown.drawn:
        with explained(shown), suppress(UnreadableDeck, DeckChanged):
            layer = (await pages.text_layer(shown, page, priority)).read_bytes()
    else:
        html = await pages.html(shown, page, f"{user.session.home}decks/{file.deck}/{file.revision}/images/")
    body: dict[str, object] = {"html": text_html(shown.slides[page - 1]) if html is None else html}
    if layer:
        body["layer"] = msgspec.Raw(layer)
    return msgspec.json.encode(body), bool(layer or html)


async def _read(shown: ShownRevision, making: Awaitable[Path]) -> bytes:
    with explained(shown):
        return (await making).read_bytes()


def _choice(request: Request, name: str, allowed: Mapping[str, T]) -> T:
    """Read a parameter, whose default is the first one allowed."""
    if (value := request.query_params.get(name, next(iter(allowed)))) not in allowed:
        raise PageError(400, "bad_request")
    return allowed[value]


def _open(request: Request) -> tuple[User, ShownRevision, int]:
    """Check the session and the deck that the address names, and return its revision and page."""
    context, address = context_of(request), request.path_params
    with context.store.sharing_reads():
        user, page = signed_in_user(request, context, for_slides=True), address.get("page", 1)
        with user.store.read() as db:
            file = open_revision(db, user, address["number"], address.get("revision"))
    shown = context.pages.load(user.course.number, file)
    if not 1 <= page <= len(shown.slides):
        raise PageError(404, "not_found")
    return user, shown, page


def _caching(user: User, shown: ShownRevision) -> dict[str, str]:
    """A file with new pictures and the same text is the same revision, so a teacher's browser always asks."""
    lasts = "no-cache" if user.teaches else f"max-age={_KEPT_IN_BROWSER_S}"
    return {"ETag": f'"{kept_name(shown.file)}"', "Cache-Control": f"private, {lasts}", "Vary": "Cookie"}


@cache
def _stylesheet() -> str:
    return code_stylesheet("#reader")
