"""The course's tables, as CSV files that a spreadsheet opens as they are."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from tempfile import TemporaryFile
from typing import IO

from fastapi import Response
from fastapi.responses import StreamingResponse
from sqlalchemy import Connection

from lector.adapters.csv.cells import cell
from lector.connector.analytics.scope import Scope, scope_of
from lector.connector.analytics.scope_times import topic_seconds
from lector.connector.store.queries.matrix import course_matrix, topic_phrases
from lector.connector.store.queries.times import SlideTime, TopicTime, slide_time_rows, topic_time_rows
from lector.connector.web.context import PageError
from lector.connector.web.current_user import TheUser

_PER_MINUTE = 20
_CHUNK_BYTES = 2**18

_Rows = Iterator[Sequence[object]]


def downloads(visitor: TheUser) -> Response:
    return visitor.page("downloads.html", tables=_TABLES)


def download(visitor: TheUser, table: str, week: int = 0, group: str = "") -> Response:
    """Only the heat map takes a week and a group. The file is written first, so that none is cut short."""
    if table not in _TABLES:
        raise PageError(404, "not_found")
    visitor.portal.pace(_PER_MINUTE, "download", visitor.session.form_token)
    # Without the byte order mark, Excel takes Japanese for another encoding.
    text = io.TextIOWrapper(TemporaryFile(), encoding="utf-8-sig", newline="")  # noqa: SIM115
    with visitor.portal.store.read() as db:
        rows = _TABLES[table](db, scope_of(db, visitor.course, week, group))
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(cell, row) for row in rows)
    headers = {"Content-Disposition": f'attachment; filename="{table}.csv"'}
    return StreamingResponse(_chunks(text.detach()), media_type="text/csv; charset=utf-8", headers=headers)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


def _heat_map(db: Connection, scope: Scope) -> _Rows:
    seconds, phrases = topic_seconds(db, scope), topic_phrases(db, scope.course.number)
    read = {topic for times in seconds.values() for topic in times if topic}
    topics = list(dict.fromkeys((*course_matrix(db, scope.course).topic_numbers, *sorted(read))))
    yield "learner", "name", "groups", "all seconds", *(phrases[topic] for topic in topics)
    for student in scope.students.values():
        times = seconds[student.number]
        figures = (sum(times.values()), *(times.get(topic, 0) for topic in topics))
        yield (
            student.learner,
            student.name,
            ", ".join(student.groups),
            *(round(time_s, 2) for time_s in figures),
        )


def _topic_times(db: Connection, scope: Scope) -> _Rows:
    yield TopicTime._fields
    yield from topic_time_rows(db, scope.course)


def _slide_times(db: Connection, scope: Scope) -> _Rows:
    yield SlideTime._fields
    yield from slide_time_rows(db, scope.course)


def _matrix(db: Connection, scope: Scope) -> _Rows:
    held = course_matrix(db, scope.course)
    yield "material", "page", "topic", "weight"
    yield from held.matrix.rows(held.decks)


_TABLES: dict[str, Callable[[Connection, Scope], _Rows]] = {
    "heat-map": _heat_map,
    "topic-times": _topic_times,
    "slide-times": _slide_times,
    "matrix": _matrix,
}
