"""Warnings about logs and timetables that were taken, but may give wrong figures."""

import json
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, select

from lector.adapters.materials.lectures import Timetable
from lector.adapters.materials.settings import MaterialSettings
from lector.connector.store.database import Store
from lector.connector.store.queries.past_last_page import past_last_page
from lector.connector.store.schema.courses import courses
from lector.connector.store.shared_state import SharedValue, set_shared_value, shared_value

_MOST_KEPT, _MOST_DECKS = 100, 20


def file_warnings(db: Connection) -> list[str]:
    """Return the warnings about logs that were read, until they are dismissed."""
    return list(json.loads(shared_value(db, SharedValue.FILE_WARNINGS) or "[]"))


def save_file_warnings(store: Store, warnings: Sequence[str]) -> None:
    with store.write() as db:
        kept = list(dict.fromkeys((*file_warnings(db), *warnings)))[-_MOST_KEPT:]
        set_shared_value(db, SharedValue.FILE_WARNINGS, json.dumps(kept))


def dismiss_file_warnings(store: Store) -> int:
    with store.write() as db:
        dismissed = len(file_warnings(db))
        set_shared_value(db, SharedValue.FILE_WARNINGS, None)
    return dismissed


def course_warnings(db: Connection, settings: MaterialSettings) -> Iterator[str]:
    """Warn of timetable rows that match no stored course, and of reading past a deck's last page."""
    if settings.timetable:
        ids = [one for iri, more in db.execute(select(courses.c.iri, courses.c.ids)) for one in (iri, *more)]
        yield from Timetable(settings.timetable, settings.encoding).unmatched(ids)
    found = past_last_page(db)
    for one in found[:_MOST_DECKS]:
        yield (
            f"{one.seconds:,.0f} s of reading are past the last page of {one.material} in {one.course}, "
            f"up to page {one.highest_page:,}, and have no topic. Check that students read the same file."
        )
    if len(found) > _MOST_DECKS:
        yield f"{len(found) - _MOST_DECKS:,} more decks have reading past their last page."
