"""Applies a course's current topics, zone and lecture times to its past."""

from collections import defaultdict

from sqlalchemy import Connection, select, update

from lector.connector.pipeline.derive import totals
from lector.connector.pipeline.refresh import course_rows
from lector.connector.pipeline.refresh.slide_ids import stored_numbers
from lector.connector.pipeline.refresh.versions import adopt_spellings, save_edition, twin_weights
from lector.connector.store.bulk import Row
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.database import Store, now_us
from lector.connector.store.schema.courses import courses, decks, editions
from lector.connector.store.schema.times import slide_times
from lector.connector.store.shared_state import SharedCounter, advance, counter


def restate(store: Store, course: int) -> None:
    """Marks the course's reading for derive. Sealed days have no events left: only their topics change.

    If this is cut short, calling it again finishes the work.
    """
    with store.write(exclusive=True) as db:
        version = db.execute(select(courses.c.version).filter_by(id=course)).scalar_one()
        db.execute(update(courses).filter_by(id=course).values(restated=version))
        adopt_spellings(db, course)
        _follow_renames(db, course, version)
        course_rows.mark_reading(db, course, course_rows.names_of(db, course))
        advance(db, SharedCounter.CACHE_EPOCH)
        watermark = counter(db, SharedCounter.RETENTION_WATERMARK)
        stale = (slide_times.c.utc_day < watermark) & (slide_times.c.version < version)
        days = db.scalars(select(slide_times.c.day).filter_by(course=course).where(stale).distinct()).all()
    cache = CourseCache()
    for day in days:
        with store.write(exclusive=True) as db:
            old = totals.stored(db, slide_times, "course day", [(course, day)])
            cells = totals.replace_slide_times(db, cache.using(db), old, _under(old, version, watermark))
            totals.announce(db, dict.fromkeys(cells, now_us(db)))


def _follow_renames(db: Connection, course: int, version: int) -> None:
    """A deck that is gone, but whose text lives on under another name, takes that deck's weights."""
    for deck in db.scalars(select(decks.c.id).filter_by(course=course, position=None)).all():
        last = db.execute(select(editions).filter_by(deck=deck).order_by(editions.c.version.desc())).first()
        if last and last.version < version:
            numbered = stored_numbers(db, last.text, last.edition)
            save_edition(db, deck, version, numbered, twin_weights(db, course, version, numbered))


def _under(rows: totals.Rows, version: int, watermark: int) -> dict[Row, Row]:
    merged: dict[Row, Row] = defaultdict(lambda: (0, 0, 0))
    for key, (time_us, visits, end_us) in rows.items():
        key = (*key[:-1], max(key[-1], version)) if key[3] < watermark else key
        so_far = merged[key]
        merged[key] = (so_far[0] + time_us, so_far[1] + visits, max(so_far[2], end_us))
    return dict(merged)
