"""Serves the search across the decks that a user may open."""

from fastapi import APIRouter, Response

from lector.connector.access.decks import open_decks
from lector.connector.pipeline.slides.search import LONGEST_QUERY, Hit, search
from lector.connector.web.context import PageError
from lector.connector.web.current_user import CurrentUser, TheUser

router = APIRouter(prefix="/{role}/{course:int}")


@router.get("/search")
def results(user: TheUser, q: str = "") -> Response:
    hits, total = _search(user, q)
    return user.page("search.html", q=q, hits=hits, total=total, longest=LONGEST_QUERY)


@router.get("/search.json")
def listed(user: TheUser, q: str = "") -> list[dict[str, int | str]]:
    return [
        {
            "deck": hit.deck.number,
            "deck_title": hit.deck.label,
            "page": hit.page,
            "title": hit.title,
            "snippet": hit.before + hit.match + hit.after,
            "url": f"{user.session.home}decks/{hit.deck.number}?page={hit.page}",
        }
        for hit in _search(user, q)[0]
    ]


def _search(user: CurrentUser, query: str) -> tuple[list[Hit], int]:
    if len(query) > LONGEST_QUERY:
        raise PageError(400, "long_query")
    with user.store.read() as db:
        return search(user.store, db, open_decks(db, user).values(), query)
