"""The teacher's choices of topics, on their way from the page into the matrix and the past."""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, select

from lector.connector.pipeline.refresh.scans import save_teacher_choices
from lector.connector.pipeline.refresh.update import joined
from lector.connector.pipeline.restate import restate
from lector.connector.store.database import Store, now_us, upsert
from lector.connector.store.schema.courses import courses, recounts, versions
from lector.scoring.topic_choices import TopicChoices

_PAUSE_S = 1


@dataclass(frozen=True, slots=True)
class Choices:
    """`own` are those of the course's settings. `applied` says that the newest matrix follows both."""

    own: TopicChoices
    teachers: TopicChoices
    applied: bool
    recounting: bool


def stored_choices(db: Connection, course: int) -> Choices:
    newest = (versions.c.course == courses.c.id) & (versions.c.number == courses.c.version)
    query = select(courses.c.choices, courses.c.teacher_choices, versions.c.recipe).join(versions, newest)
    row = db.execute(query.where(courses.c.id == course)).one()
    own, teachers = (TopicChoices.model_validate(stored or {}) for stored in row[:2])
    recounting = db.scalar(select(recounts.c.course).filter_by(course=course)) is not None
    return Choices(own, teachers, f" {joined(own, teachers).model_dump_json()} " in row.recipe, recounting)


def save_choices(db: Connection, course: int, choices: TopicChoices, *, recount: bool) -> None:
    save_teacher_choices(db, course, choices)
    if recount:
        upsert(db, recounts, course=course, asked_us=now_us(db))


class RestateTask:
    """A Task: restates a course whose teacher asked for it, once their choices are in the matrix."""

    name = "recount"

    def __init__(self, store: Store) -> None:
        self._store = store

    def step(self) -> float:
        with self._store.read() as db:
            due = [
                row for row in db.execute(select(recounts)).all() if stored_choices(db, row.course).applied
            ]
        for course, asked_us in due:
            restate(self._store, course)
            with self._store.write() as db:
                db.execute(delete(recounts).filter_by(course=course, asked_us=asked_us))
        return _PAUSE_S

    def close(self) -> None:
        """What is still asked for waits for the next start."""
