"""Builds the tables that a teacher can download. The first row of each is its header."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from sqlalchemy import Connection, select

from lector.connector.analytics.class_times import topic_sums
from lector.connector.analytics.heat_map import Selection, heat_map
from lector.connector.analytics.scope import Scope
from lector.connector.store.queries.matrix import course_matrix, topic_phrases
from lector.connector.store.queries.times import SlideTime, TopicTime, slide_time_rows, topic_time_rows
from lector.connector.store.schema.courses import courses
from lector.scoring.topic_choices import TopicChoices
from lector.scoring.topics.normalize import topic_key

_Rows = Iterator[Sequence[object]]


def heat_map_rows(db: Connection, scope: Scope, selection: Selection) -> _Rows:
    """Yield a heat map in minutes. Each row names the period and the group that were chosen."""
    seconds = heat_map(db, scope, selection.path, selection.columns).seconds
    names = [f"whole {part.kind}: {part.name}" for part in selection.path[-1:]] or ["whole course"]
    names += [part.name for part in selection.columns]
    period = f"week {week.number} ({week.first} to {week.last})" if (week := scope.week) else "all weeks"
    shown = scope.group or (", ".join(scope.own.names) or "own groups" if scope.own else "everyone")
    yield (
        "learner",
        "name",
        "groups",
        "period",
        "group shown",
        *(f"{name} (minutes)" for name in _apart(names)),
    )
    students = list(scope.students.values())
    for place in range(len(students)) if selection.students is None else selection.students:
        one, minutes = students[place], (seconds[:, place] / 60).round(2).tolist()
        yield one.learner, one.name, ", ".join(one.groups), period, shown, *minutes


def _apart(names: Sequence[str]) -> Iterator[str]:
    """Number the repeats of a name, since programs find a column by it."""
    uses: Counter[str] = Counter()
    for name in names:
        uses[name] += 1
        yield name if uses[name] == 1 else f"{name} #{uses[name]}"


def _topic_seconds(db: Connection, scope: Scope) -> _Rows:
    """Yield the students against the course's topics, and against earlier ones that nobody has hidden."""
    sums, phrases = topic_sums(db, scope), topic_phrases(db, scope.course.number)
    hidden = _hidden_keys(db, scope.course.number)
    earlier = (n for n in sums.rows if n and topic_key(phrases[n]) not in hidden and sums.total([n]).any())
    topics = list(dict.fromkeys((*course_matrix(db, scope.course).topic_numbers, *sorted(earlier))))
    yield "learner", "name", "groups", "all seconds", *(phrases[topic] for topic in topics)
    for one, total, seconds in zip(scope.students.values(), sums.total(), sums.of(topics).T, strict=True):
        figures = (round(time_s, 2) or 0 for time_s in (float(total), *seconds.tolist()))
        yield one.learner, one.plain_name or one.learner, ", ".join(one.groups), *figures


def _hidden_keys(db: Connection, course: int) -> set[str]:
    stored = db.execute(select(courses.c.choices, courses.c.teacher_choices).filter_by(id=course)).one()
    return {topic_key(phrase) for one in stored for phrase in TopicChoices.model_validate(one or {}).hide}


def _matrix(db: Connection, scope: Scope) -> _Rows:
    stored = course_matrix(db, scope.course)
    yield "material", "page", "topic", "weight"
    yield from stored.matrix.rows(stored.decks)


def _keys(scope: Scope) -> set[str]:
    return {student.key for student in scope.visible}


TABLES: dict[str, Callable[[Connection, Scope], _Rows]] = {
    "heat-map": _topic_seconds,
    "topic-times": lambda db, scope: chain(
        [TopicTime._fields], topic_time_rows(db, scope.course, _keys(scope))
    ),
    "slide-times": lambda db, scope: chain(
        [SlideTime._fields], slide_time_rows(db, scope.course, _keys(scope))
    ),
    "matrix": _matrix,
}
