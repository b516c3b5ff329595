"""Loads a course's choices of topics and units, and restates the course under them on request."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from sqlalchemy import Connection, delete, select

from lector.connector.pipeline.refresh.model_process import ModelConfig
from lector.connector.pipeline.refresh.update import joined
from lector.connector.pipeline.restate import restate
from lector.connector.store.database import Store, now_us, upsert
from lector.connector.store.schema.courses import courses, recounts, versions
from lector.connector.store.schema.times import slide_times
from lector.scoring.reading.events import DAY
from lector.scoring.reading.versions import NEVER
from lector.scoring.topic_choices import TopicChoices

OutlineStatus = Literal["waiting", "restating", "past_differs"]


@dataclass(frozen=True, slots=True)
class Choices:
    """A course's choices: `own` come from its settings, and the newest matrix follows those `in_force`."""

    own: TopicChoices
    teachers: TopicChoices
    in_force: TopicChoices
    restating: bool

    @property
    def wanted(self) -> TopicChoices:
        return joined(self.own, self.teachers)

    @property
    def applied(self) -> bool:
        return self.in_force == self.wanted


def stored_choices(db: Connection, course: int) -> Choices:
    newest = (versions.c.course == courses.c.id) & (versions.c.number == courses.c.version)
    query = select(courses.c.choices, courses.c.teacher_choices, versions.c.recipe).join(versions, newest)
    if not (row := db.execute(query.where(courses.c.id == course)).first()):
        return Choices(TopicChoices(), TopicChoices(), TopicChoices(), restating=False)
    own, teachers = (TopicChoices.model_validate(one or {}) for one in (row.choices, row.teacher_choices))
    restating = db.scalar(select(recounts.c.course).filter_by(course=course)) is not None
    return Choices(own, teachers, ModelConfig.choices_in(row.recipe), restating)


def outline_status(db: Connection, course: int) -> OutlineStatus | None:
    """Return None if all of a course's figures follow its choices, and otherwise why they do not."""
    choices = stored_choices(db, course)
    if not choices.applied:
        return "waiting"
    if choices.restating:
        return "restating"
    return "past_differs" if _past_differs(db, course) else None


def _past_differs(db: Connection, course: int) -> bool:
    """Say whether some reading is counted under other choices than those of the newest matrix."""
    restated = db.execute(select(courses.c.restated).filter_by(id=course)).scalar_one()
    query = select(*versions.c["number", "start_us", "recipe"]).filter_by(course=course)
    rows = db.execute(query.where(versions.c.number >= restated).order_by(versions.c.number)).all()
    choices = {recipe: ModelConfig.choices_in(recipe) for recipe in {row.recipe for row in rows}}
    for row, following in pairwise(rows):
        if choices[row.recipe] != choices[rows[-1].recipe]:
            # Naming the days avoids a scan of the course. A local day is within one of the UTC day.
            first = -NEVER if row is rows[0] else row.start_us
            days = slide_times.c.day.between(first // DAY - 1, following.start_us // DAY + 1)
            counted = select(slide_times.c.day).filter_by(course=course, version=row.number).where(days)
            if db.scalar(counted.limit(1)) is not None:
                return True
    return False


def request_restate(store: Store, course: int) -> None:
    """Ask the service to restate a course, as soon as its choices are in the matrix."""
    with store.write() as db:
        upsert(db, recounts, course=course, asked_us=now_us(db))


def restate_requested(store: Store) -> None:
    """Restate each course whose teacher asked for it, once their choices are in the matrix."""
    with store.read() as db:
        due = [row for row in db.execute(select(recounts)).all() if stored_choices(db, row.course).applied]
    for row in due:
        restate(store, row.course)
        with store.write() as db:
            db.execute(delete(recounts).filter_by(course=row.course, asked_us=row.asked_us))
