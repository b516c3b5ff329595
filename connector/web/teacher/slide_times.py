"""Shows the slides that may need reworking, the slides of one deck, and the skipped topics."""

from typing import get_args

from fastapi import APIRouter, Response

from lector.connector.access.decks import open_decks
from lector.connector.analytics.deck_reading import GLANCE_S, deck_reading
from lector.connector.analytics.rework import Sign, ranked_slides
from lector.connector.analytics.slide_coverage import topic_coverage
from lector.connector.store.queries.matrix import topic_phrases
from lector.connector.web.current_user import TheUser
from lector.connector.web.rendering import PageSlice

_RANKED, _CARDS, _TOPICS, _LEAST_READ = 10, 48, 25, 5

router = APIRouter(prefix="/teacher/{course:int}")


@router.get("/slides")
def slides(
    user: TheUser, deck: int = 0, week: int = 0, group: str = "", by: Sign = "time", rows: int = 1
) -> Response:
    """Rank the course's slides, or show those of one deck in their order."""
    with user.store.read() as db:
        scope, decks = user.scope(db, week, group), open_decks(db, user)
        readings = [
            deck_reading(db, scope, one) for one in ([decks[deck]] if deck in decks else decks.values())
        ]
        phrases = topic_phrases(db, user.course.number) if deck in decks else {}
    if deck in decks:
        cards = PageSlice(readings[0].slides, rows, _CARDS)
        return user.page(
            "slides.html", scope=scope, decks=decks, reading=readings[0], cards=cards, phrases=phrases
        )
    return user.page(
        "rework.html",
        scope=scope,
        readings=readings,
        signs=get_args(Sign),
        by=by,
        ranked=PageSlice(ranked_slides(readings, by), rows, _RANKED),
        glance_s=GLANCE_S,
    )


@router.get("/skipped")
def skipped(user: TheUser, group: str = "", rows: int = 1) -> Response:
    with user.store.read() as db:
        scope = user.scope(db, group=group)
        topics, unopened = topic_coverage(db, scope, open_decks(db, user))
    missed = [one for one in topics if one.is_skipped(len(scope.students))]
    return user.page(
        "skipped.html",
        scope=scope,
        glance_s=GLANCE_S,
        any_skipped=bool(missed),
        topics=PageSlice(missed or topics[:_LEAST_READ], rows, _TOPICS),
        unopened=unopened,
    )
