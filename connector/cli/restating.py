"""Looks at courses' materials once more, so that `lector restate` applies what they say now."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from sqlalchemy import select

from lector.connector.cli.output import say
from lector.connector.pipeline.batch import BatchRunner
from lector.connector.pipeline.refresh.course_sources import CourseSources, folder_source
from lector.connector.pipeline.refresh.stage import RefreshFailure
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.schema.courses import courses, origins
from lector.scoring.errors import LectorError
from lector.scoring.topic_choices import TopicChoices


def look_again(runner: BatchRunner, chosen: Sequence[StoredCourse]) -> None:
    """Refreshes those that the settings name. Others came from `lector process`, whose options are lost."""
    by_number = {course.number: course for course in chosen}
    with runner.store.read() as db:
        query = select(origins.c.origin, courses.c.id, courses.c.choices)
        rows = db.execute(query.join(courses, courses.c.id == origins.c.course)).all()
    places = {row.origin: row for row in rows if row.id in by_number}
    with closing(CourseSources(runner.settings)) as sources:
        found, problems = sources.discover()
        named = [source for source in found if source.origin in places]
        problems += [
            f"{one.origin}: {one.error}" for one in runner.refresh(named) if isinstance(one, RefreshFailure)
        ]
    if problems:
        raise LectorError("\n".join([*problems, "Nothing was restated."]))
    for origin in places.keys() - {source.origin for source in named}:
        stored, choices = by_number[places[origin].id], TopicChoices.model_validate(places[origin].choices)
        if Path(origin).is_dir() and _has_changed(runner, Path(origin), stored, choices):
            say(
                f"Warning: {origin} has settings that the store lacks. Run `lector process`, then this again."
            )


def _has_changed(runner: BatchRunner, folder: Path, stored: StoredCourse, choices: TopicChoices) -> bool:
    now = folder_source(folder, runner.settings).listing().course
    new_lectures = set(now.calendar.lectures) - set(stored.calendar.lectures)
    return bool(new_lectures) or (now.topics, now.calendar.time_zone) != (choices, stored.calendar.time_zone)
