"""Shows a student what to do next and how far they are in each unit, but no score or classmate."""

from dataclasses import replace

from fastapi import APIRouter, Response

from lector.connector.access.decks import open_decks
from lector.connector.analytics.annotations import own_annotations
from lector.connector.analytics.class_median import class_medians, reviewer_of
from lector.connector.analytics.data_quality import files_outside
from lector.connector.analytics.deck_reading import FLICK_S
from lector.connector.analytics.difficulties import difficulties
from lector.connector.analytics.freshness import OwnProgress, own_progress
from lector.connector.analytics.own_units import next_steps, own_decks
from lector.connector.analytics.quizzes import own_results
from lector.connector.analytics.scope import canonical_number, own_seconds
from lector.connector.web.current_user import TheUser
from lector.connector.web.rendering import PageSlice
from lector.scoring.review.advice import SMALLEST_CLASS

_ROWS, _ADVICE = 25, 3

router = APIRouter()


@router.get("/student/{course:int}/")
def mine(user: TheUser, week: int = 0, marks: int = 1) -> Response:
    """A week narrows the progress. What to do next always follows from all of the student's reading."""
    with user.store.read() as db:
        number, decks = canonical_number(db, user.session.learner), open_decks(db, user)
        scope = user.scope(db, week)
        always = replace(scope, week=None)
        by_topic, by_deck = own_seconds(db, always, number), own_decks(db, always, decks, number)
        days = (scope.week.first, scope.week.last) if scope.week else None
        values = {
            "steps": next_steps(db, always, by_deck),
            "advice": reviewer_of(db, scope).advice_in(
                decks, by_topic, _ADVICE, difficulties(db, user.course, number)
            ),
            "decks": own_decks(db, scope, decks, number) if scope.week else by_deck,
            "seconds": sum((own_seconds(db, scope, number) if scope.week else by_topic).values()),
            "quizzes": own_results(db, user.course, number, released_only=True),
            "medians": class_medians(db, scope),
            "files": files_outside(db, user.course, number, days),
            "progress": own_progress(db, user.course.number, number),
            "annotations": PageSlice(
                own_annotations(db, user.course, user.session.learner, decks), marks, _ROWS
            ),
        }
    return user.page("student.html", 200, scope=scope, smallest=SMALLEST_CLASS, flick_s=FLICK_S, **values)


@router.get("/student/{course:int}/counted")
def counted(user: TheUser) -> OwnProgress:
    """Tell the student's page whether there are newer figures, or soon will be."""
    with user.store.read() as db:
        return own_progress(db, user.course.number, canonical_number(db, user.session.learner))
