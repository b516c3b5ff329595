"""One student's topics beside the class median, and what to review. It holds no score, and no classmate."""

from collections.abc import Mapping

from fastapi import APIRouter, Response
from sqlalchemy import Connection

from lector.connector.access.decks import open_decks
from lector.connector.analytics.review import Reviewer
from lector.connector.analytics.roster import Student
from lector.connector.analytics.scope import canonical_number, scope_of
from lector.connector.analytics.scope_times import own_seconds
from lector.connector.analytics.topic_slides import Place, placed_topics
from lector.connector.store.queries.matrix import StoredDeck
from lector.connector.web.context import PageError
from lector.connector.web.current_user import CurrentUser, TheUser
from lector.connector.web.pagination import PageSlice
from lector.scoring.review.advice import SMALLEST_CLASS, Advice

_ROWS = 25

router = APIRouter()


@router.get("/student/{course:int}/")
def mine(visitor: TheUser, week: int = 0, rows: int = 1) -> Response:
    with visitor.portal.store.read() as db:
        number = canonical_number(db, visitor.session.learner)
    return _page(visitor, number, week, rows)


@router.get("/teacher/{course:int}/students/{number:int}")
def theirs(visitor: TheUser, number: int, week: int = 0, rows: int = 1) -> Response:
    return _page(visitor, number, week, rows)


def _page(visitor: CurrentUser, number: int, week: int, rows: int) -> Response:
    with visitor.portal.store.read() as db:
        compared = visitor.portal.comparisons.of(db, visitor.course, week)
        student = None
        if visitor.teaches and not (
            student := compared.scope.students.get(number) or _newcomer(db, visitor, number)
        ):
            raise PageError(404, "not_found")
        own, decks = own_seconds(db, compared.scope, number), open_decks(db, visitor)
        topics = placed_topics(db, visitor.course, decks)
    medians = compared.medians or {}
    # A topic that stands only in a withheld deck would tell what that deck is about.
    shown = [t for t in topics if t.number in own or (t.places and medians.get(t.number))]
    shown.sort(key=lambda topic: (-medians.get(topic.number, 0), -own.get(topic.number, 0)))
    return visitor.page(
        "student.html",
        student=student,
        compared=compared,
        smallest=SMALLEST_CLASS,
        own=own,
        medians=medians,
        topics=PageSlice(shown, rows, _ROWS),
        topics_read=sum(topic.number in own for topic in topics),
        longest_s=max((max(own.get(t.number, 0), medians.get(t.number, 0)) for t in shown), default=0),
        advice=_advice(compared.reviewer, number, decks),
    )


def _newcomer(db: Connection, visitor: CurrentUser, number: int) -> Student | None:
    """One who first read after the class was last looked at."""
    return scope_of(db, visitor.course).students.get(number)


def _advice(
    reviewer: Reviewer, learner: int, decks: Mapping[int, StoredDeck]
) -> list[tuple[Advice, list[Place]]]:
    found = []
    for advice in reviewer.advice(learner, top=6):
        slides = [(reviewer.decks[slide.deck].number, slide.page) for slide in advice.slides]
        if places := [Place(decks[deck], page) for deck, page in slides if deck in decks]:
            found.append((advice, places))
    return found
