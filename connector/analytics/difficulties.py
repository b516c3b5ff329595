"""Finds the slides that a learner had trouble with, which review advice puts first."""

from collections import defaultdict
from collections.abc import Collection
from itertools import zip_longest
from typing import NamedTuple

from sqlalchemy import Connection

from lector.connector.analytics.quizzes import answers_in_units
from lector.connector.store.annotations import annotations_of
from lector.connector.store.markers import marked_slides
from lector.connector.store.persons import same_person
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.units import StoredUnit, course_units
from lector.scoring.review.advice import Trouble


class Difficulty(NamedTuple):
    kind: Trouble
    unit: StoredUnit
    slide: int
    topic: int | None


def difficulties(db: Connection, course: StoredCourse, learner: int) -> list[Difficulty]:
    """Return a learner's wrong answers in released quizzes and the slides that they don't get, in turn.

    Teachers must not be shown this, since they are never told who is stuck.
    """
    own = same_person(db, learner)
    wrong = [one for some in wrong_answers(db, course, own).values() for one in some]
    return [one for pair in zip_longest(wrong, _stuck(db, course, learner, own)) for one in pair if one]


def wrong_answers(
    db: Connection, course: StoredCourse, only: Collection[int] | None = None
) -> dict[int, list[Difficulty]]:
    """Return the wrong answers in released quizzes by canonical learner, newest first."""
    found, answers = defaultdict(list), answers_in_units(db, course, only, released_only=True)
    for learner, placed, answer in sorted(answers, key=lambda one: -one[2].time_us):
        if answer.right is False and placed.unit and placed.slide is not None:
            found[learner].append(Difficulty("wrong", placed.unit, placed.slide, placed.topic))
    return dict(found)


def _stuck(db: Connection, course: StoredCourse, learner: int, own: Collection[int]) -> list[Difficulty]:
    units = {(one.deck.number, slide): one for one in course_units(db, course.number) for slide in one.slides}
    said = reversed(annotations_of(db, course.number, learner))
    slides = [(one.deck, one.slide) for one in said if one.kind == "stuck"]
    decks = {unit.deck.number: unit.deck for unit in units.values()}
    slides += [(one.deck, one.slide) for one in marked_slides(db, course, decks.values(), own)]
    return [
        Difficulty("stuck", unit, slide, next((n for n, _ in unit.deck.version.weights.get(slide, ())), None))
        for deck, slide in slides
        if (unit := units.get((deck, slide)))
    ]
