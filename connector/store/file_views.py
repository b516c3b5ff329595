"""Keeps which files each learner opened outside the reader. They give no reading time."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select

from lector.adapters.parsed_records import FileView
from lector.connector.store import bulk, surrogate_ids
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.rows import Row
from lector.connector.store.schema.events import events, file_views, learners, materials
from lector.scoring.reading.events import DAY, Material

_FINAL = b""
_WITH_EVENTS = file_views.outerjoin(events, events.c.id == file_views.c.event)
# The event says whether the statement was voided, or lost to an earlier one with its id.
_STANDS = (file_views.c.event == _FINAL) | (
    (events.c.voided == 0)
    & (events.c.time_us == file_views.c.time_us)
    & (events.c.learner == file_views.c.learner)
)


class _ViewRow(Row, frozen=True):
    material: int
    learner: int
    time_us: int
    event: bytes


class OpenedFiles(NamedTuple):
    """How many distinct files a learner opened, and when they last opened one."""

    files: int = 0
    last_us: int = 0


def save_views(
    db: Connection, views: Sequence[FileView], numbers: Mapping[str, int], files: Mapping[Material, int]
) -> None:
    """Store views beside their events. An erased learner has no number, so theirs are dropped."""
    rows = {
        _ViewRow(files[view.file], number, view.time_us, surrogate_ids.event_id(view.event))
        for view in views
        if (number := numbers.get(view.learner))
    }
    bulk.insert(db, file_views, sorted(rows), skip_existing=True)


def opened_files(
    db: Connection, course: StoredCourse, from_us: int, to_us: int, learner: int | None = None
) -> dict[int, OpenedFiles]:
    """Return what each learner, or this one, opened in a course between two times, inclusive."""
    canonical = func.coalesce(learners.c.canonical, learners.c.id)
    joined = _WITH_EVENTS.join(materials, materials.c.id == file_views.c.material)
    query = (
        select(canonical, func.count(materials.c.iri.distinct()), func.max(file_views.c.time_us))
        .select_from(joined.join(learners, learners.c.id == file_views.c.learner))
        .where(materials.c.course.in_((course.id, *course.ids)), _STANDS)
        .where(file_views.c.time_us.between(from_us, to_us))
        .group_by(canonical)
    )
    rows = db.execute(query if learner is None else query.where(canonical == learner))
    return {number: OpenedFiles(files, last_us) for number, files, last_us in rows}


def finalise_views(db: Connection, utc_day: int) -> None:
    """Keep only who opened which file on a day whose events are about to be deleted."""
    start_us = utc_day * DAY
    of_day = file_views.c.time_us.between(start_us, start_us + DAY - 1)
    opened = select(file_views.c.material, file_views.c.learner).select_from(_WITH_EVENTS).distinct()
    rows = db.execute(opened.where(of_day, _STANDS)).all()
    db.execute(delete(file_views).where(of_day))
    bulk.insert(db, file_views, [_ViewRow(row.material, row.learner, start_us, _FINAL) for row in rows])
