"""Chooses which of the statements that a sink lacks go next."""

from sqlalchemy import Connection, select

from lector.connector.store import bulk
from lector.connector.store.distinct import distinct_values
from lector.connector.store.rows import Row
from lector.connector.store.schema.outbox import deliveries
from lector.scoring.reading.versions import NEVER


class _CourseQueue(Row, frozen=True):
    """The part of a sink's queue that belongs to one course, from a statement on."""

    sink: str
    course: int
    first: int
    end: int = NEVER


class _Place(Row, frozen=True):
    statement: int
    course: int


def oldest(db: Connection, sink: str, limit: int) -> list[int]:
    """Return the numbers of the oldest statements that a sink lacks, in order."""
    query = select(deliveries.c.statement).filter_by(sink=sink).order_by(deliveries.c.statement)
    return list(db.scalars(query.limit(limit)))


def in_turn(db: Connection, sink: str, limit: int) -> list[int]:
    """Return the numbers of each course's oldest statements, in order. Courses share the limit equally.

    What a course leaves of its share goes to the others.
    """
    if len(everything := oldest(db, sink, limit + 1)) <= limit:
        return everything
    courses = distinct_values(db, deliveries.c.course, deliveries.c.sink == sink)
    queues, chosen = [_CourseQueue(sink, course, 0) for course in courses], list[int]()
    while queues and (room := limit - len(chosen)):
        share = max(1, room // len(queues))
        places = bulk.select(db, deliveries, queues, _Place, span=deliveries.c.statement, limit=share)
        places = sorted(places)[:room]
        chosen += [place.statement for place in places]
        last = {place.course: place.statement for place in places}
        queues = [_CourseQueue(sink, course, number + 1) for course, number in last.items()]
    return sorted(chosen)
