"""Shows one student's topics beside the class median, and what to review, but no score or classmate."""

from dataclasses import replace

from fastapi import APIRouter, Response

from lector.connector.access.decks import open_decks
from lector.connector.analytics.annotations import own_annotations
from lector.connector.analytics.class_median import class_medians, reviewer_of, topic_medians
from lector.connector.analytics.data_quality import files_outside
from lector.connector.analytics.freshness import OwnProgress, own_progress
from lector.connector.analytics.scope import canonical_number, own_seconds
from lector.connector.analytics.topic_slides import placed_topics
from lector.connector.web.current_user import TheUser
from lector.connector.web.rendering import PageSlice
from lector.scoring.review.advice import SMALLEST_CLASS

_ROWS = 25

router = APIRouter()


@router.get("/student/{course:int}/")
def mine(user: TheUser, week: int = 0, rows: int = 1, marks: int = 1) -> Response:
    with user.store.read() as db:
        number, decks = canonical_number(db, user.session.learner), open_decks(db, user)
        listed = own_annotations(db, user.course, user.session.learner, decks)
        scope = user.scope(db, week)
        compared, own = class_medians(db, scope), own_seconds(db, scope, number)
        medians = topic_medians(db, scope) if compared.for_students else {}
        in_all = own_seconds(db, replace(scope, week=None), number) if scope.week else own
        advice = reviewer_of(db, scope).advice_in(decks, in_all, top=6)
        progress = own_progress(db, user.course.number, number)
        topics = placed_topics(db, user.course, decks)
        days = (scope.week.first, scope.week.last) if scope.week else None
        files = files_outside(db, user.course, number, days)
    # A topic that appears only in a withheld deck would reveal what that deck is about.
    shown = [t for t in topics if t.number in own or (t.places and medians.get(t.number))]
    shown.sort(key=lambda topic: (-medians.get(topic.number, 0), -own.get(topic.number, 0)))
    return user.page(
        "student.html",
        scope=scope,
        compared=compared,
        smallest=SMALLEST_CLASS,
        own=own,
        files=files,
        medians=medians,
        topics=PageSlice(shown, rows, _ROWS),
        topics_read=sum(topic.number in own for topic in topics),
        longest_s=max((max(own.get(t.number, 0), medians.get(t.number, 0)) for t in shown), default=0),
        advice=advice,
        progress=progress,
        annotations=PageSlice(listed, marks, _ROWS),
    )


@router.get("/student/{course:int}/counted")
def counted(user: TheUser) -> OwnProgress:
    """Tell the student's page whether there are newer figures, or soon will be."""
    with user.store.read() as db:
        return own_progress(db, user.course.number, canonical_number(db, user.session.learner))
