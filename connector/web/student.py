"""Shows one student's topics beside the class median, and what to review, but no score or classmate."""

from dataclasses import replace

from fastapi import APIRouter, Response

from lector.connector.access.decks import open_decks
from lector.connector.analytics.annotations import ListedAnnotation, own_annotations
from lector.connector.analytics.data_quality import files_outside
from lector.connector.analytics.freshness import OwnProgress, own_progress
from lector.connector.analytics.scope import canonical_number, own_seconds
from lector.connector.analytics.topic_slides import placed_topics
from lector.connector.web.context import PageError
from lector.connector.web.current_user import CurrentUser, TheUser
from lector.connector.web.rendering import PageSlice
from lector.scoring.review.advice import SMALLEST_CLASS

_ROWS = 25

router = APIRouter()


@router.get("/student/{course:int}/")
def mine(user: TheUser, week: int = 0, rows: int = 1, marks: int = 1) -> Response:
    with user.store.read() as db:
        number = canonical_number(db, user.session.learner)
        listed = own_annotations(db, user.course, user.session.learner, open_decks(db, user))
    return _page(user, number, week, rows, annotations=PageSlice(listed, marks, _ROWS))


@router.get("/student/{course:int}/counted")
def counted(user: TheUser) -> OwnProgress:
    """Tell the student's page whether there are newer figures, or soon will be."""
    with user.store.read() as db:
        return own_progress(db, user.course.number, canonical_number(db, user.session.learner))


@router.get("/teacher/{course:int}/students/{number:int}")
def theirs(user: TheUser, number: int, week: int = 0, rows: int = 1) -> Response:
    return _page(user, number, week, rows)


def _page(
    user: CurrentUser,
    number: int,
    week: int,
    rows: int,
    annotations: PageSlice[ListedAnnotation] | None = None,
) -> Response:
    with user.store.read() as db:
        student = user.scope(db).students.get(number) if user.teaches else None
        if user.teaches and not student:
            raise PageError(404, "not_found")
        compared = user.context.class_medians.of(db, user.course, user.own_groups, week)
        own, decks = own_seconds(db, compared.scope, number), open_decks(db, user)
        in_all = own_seconds(db, replace(compared.scope, week=None), number) if compared.scope.week else own
        progress = own_progress(db, user.course.number, number)
        topics = placed_topics(db, user.course, decks)
        period = compared.scope.week
        files = files_outside(db, user.course, number, (period.first, period.last) if period else None)
    medians, shown = compared.medians or {}, compared.topics_for(own, topics)
    return user.page(
        "student.html",
        student=student,
        compared=compared,
        smallest=SMALLEST_CLASS,
        own=own,
        files=files,
        medians=medians,
        topics=PageSlice(shown, rows, _ROWS),
        topics_read=sum(topic.number in own for topic in topics),
        longest_s=max((max(own.get(t.number, 0), medians.get(t.number, 0)) for t in shown), default=0),
        advice=compared.reviewer.advice_in(None if user.teaches else decks, in_all, top=6),
        progress=progress,
        annotations=annotations,
    )
