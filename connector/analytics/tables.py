"""Builds the tables that a teacher can download. The first row of each is its header."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from sqlalchemy import Connection

from lector.connector.analytics.scope import Scope, topic_seconds
from lector.connector.store.queries.matrix import course_matrix, topic_phrases
from lector.connector.store.queries.times import SlideTime, TopicTime, slide_time_rows, topic_time_rows

_Rows = Iterator[Sequence[object]]


def _heat_map(db: Connection, scope: Scope) -> _Rows:
    seconds, phrases = topic_seconds(db, scope), topic_phrases(db, scope.course.number)
    read = {topic for times in seconds.values() for topic in times if topic}
    topics = list(dict.fromkeys((*course_matrix(db, scope.course).topic_numbers, *sorted(read))))
    yield "learner", "name", "groups", "all seconds", *(phrases[topic] for topic in topics)
    for student in scope.students.values():
        times = seconds[student.number]
        figures = (sum(times.values()), *(times.get(topic, 0) for topic in topics))
        yield student.learner, student.name, ", ".join(student.groups), *(round(one, 2) for one in figures)


def _matrix(db: Connection, scope: Scope) -> _Rows:
    stored = course_matrix(db, scope.course)
    yield "material", "page", "topic", "weight"
    yield from stored.matrix.rows(stored.decks)


def _keys(scope: Scope) -> set[str]:
    return {student.key for student in scope.visible}


TABLES: dict[str, Callable[[Connection, Scope], _Rows]] = {
    "heat-map": _heat_map,
    "topic-times": lambda db, scope: chain(
        [TopicTime._fields], topic_time_rows(db, scope.course, _keys(scope))
    ),
    "slide-times": lambda db, scope: chain(
        [SlideTime._fields], slide_time_rows(db, scope.course, _keys(scope))
    ),
    "matrix": _matrix,
}
