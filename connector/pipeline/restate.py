"""Applies a course's current topics, units, zone and lecture times to its past."""

from msgspec.structs import replace
from sqlalchemy import Connection, select, update

from lector.connector.pipeline.derive.totals import replace_slide_times
from lector.connector.pipeline.refresh import course_rows
from lector.connector.pipeline.refresh.outlines import OutlineWriter
from lector.connector.pipeline.refresh.slide_ids import stored_numbers
from lector.connector.pipeline.refresh.versions import apply_spellings, save_deck_version, twin_weights
from lector.connector.store import bulk
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.database import Store, now_us
from lector.connector.store.pending import schedule_statements
from lector.connector.store.rows import Row, SlideKey, SlideTotal
from lector.connector.store.schema.courses import courses, decks, editions
from lector.connector.store.schema.times import slide_times
from lector.connector.store.shared_state import SharedCounter, advance, counter


class _CourseDay(Row, frozen=True):
    course: int
    day: int


def restate(store: Store, course: int) -> None:
    """Mark the course's reading as dirty. Finalised days have no events, so only topics and units change.

    If this is cut short, calling it again finishes the work.
    """
    with store.write(exclusive=True) as db:
        version = db.execute(select(courses.c.version).filter_by(id=course)).scalar_one()
        db.execute(update(courses).filter_by(id=course).values(restated=version))
        apply_spellings(db, course)
        _follow_renames(db, course, version)
        course_rows.mark_reading(db, course, course_rows.match_keys(db, course))
        advance(db, SharedCounter.CACHE_EPOCH)
        watermark = counter(db, SharedCounter.RETENTION_WATERMARK)
        stale = (slide_times.c.utc_day < watermark) & (slide_times.c.version < version)
        days = db.scalars(select(slide_times.c.day).filter_by(course=course).where(stale).distinct()).all()
    cache = CourseCache()
    for day in days:
        with store.write(exclusive=True) as db:
            old = bulk.load(db, slide_times, [_CourseDay(course, day)], SlideKey, SlideTotal)
            changed = replace_slide_times(db, cache.using(db), old, _under(old, version, watermark))
            schedule_statements(db, dict.fromkeys(changed, now_us(db)))


def _follow_renames(db: Connection, course: int, version: int) -> None:
    """Give a deleted deck the weights and units of the deck that has its text under another name."""
    outlines = OutlineWriter(db, course)
    for deck in db.scalars(select(decks.c.id).filter_by(course=course, position=None)).all():
        last = db.execute(select(editions).filter_by(deck=deck).order_by(editions.c.version.desc())).first()
        if last and last.version < version:
            numbered = stored_numbers(db, last.text, last.edition)
            save_deck_version(db, deck, version, numbered, twin_weights(db, course, version, numbered))
            outlines.follow_rename(deck, version)


def _under(rows: dict[SlideKey, SlideTotal], version: int, watermark: int) -> dict[SlideKey, SlideTotal]:
    """Move the slide times of finalised days to this matrix version."""
    merged: dict[SlideKey, SlideTotal] = {}
    for old, total in rows.items():
        key = replace(old, version=max(old.version, version)) if old.utc_day < watermark else old
        merged[key] = merged[key] + total if key in merged else total
    return merged
