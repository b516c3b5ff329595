"""Applies a course's current topics, units, zone and lecture times to its past.

New topics and units only share out the slide times anew. The events are read again just for a new calendar.
"""

import time
from collections.abc import Collection
from dataclasses import dataclass
from itertools import starmap

from msgspec.structs import replace
from sqlalchemy import Connection, func, select, update

from lector.connector.config.settings import StatementSettings
from lector.connector.pipeline.derive.totals import replace_slide_times
from lector.connector.pipeline.refresh import course_rows
from lector.connector.pipeline.refresh.outlines import OutlineWriter
from lector.connector.pipeline.refresh.slide_ids import SlideIds, stored_numbers
from lector.connector.pipeline.refresh.versions import apply_spellings, save_deck_version, twin_weights
from lector.connector.pipeline.series_totals import totals_by_topic, totals_by_unit
from lector.connector.pipeline.statements.changes import count_statements
from lector.connector.store import bulk
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.database import Store, now_us
from lector.connector.store.locks import lock_learners
from lector.connector.store.pending import schedule_statements
from lector.connector.store.rows import LearnerCourseDay, SlideKey, SlideTotal
from lector.connector.store.schema.courses import courses, decks, editions, versions
from lector.connector.store.schema.times import slide_times
from lector.connector.store.shared_state import SharedCounter, advance, counter
from lector.scoring.reading.versions import DeckVersion

_DAYS_PER_TRANSACTION = 200
_DAYS_IN_A_PREVIEW = 3000
_EVERY_DAY = 2**31 - 1
_LOCKED_PAUSE_S = 0.1


@dataclass(frozen=True, slots=True)
class RestatePreview:
    """The learners and days with reading under an older matrix, and what restating them would send.

    `statements` includes the voids. Both are `estimated` if they come from a sample of a large course,
    or leave out the effect of a changed calendar or a renamed deck's units.
    """

    learners: int
    days: int
    statements: int
    voids: int
    estimated: bool


def preview_restate(db: Connection, course: int, settings: StatementSettings) -> RestatePreview:
    """Work out what `restate` would do under the course's newest matrix, and write nothing."""
    version, cache = _newest(db, course), CourseCache().using(db)
    stale = _stale_days(db, course, version, _EVERY_DAY)
    sample = stale[:: len(stale) // _DAYS_IN_A_PREVIEW + 1]
    slides = _under(bulk.load(db, slide_times, sample, SlideKey, SlideTotal), version, _EVERY_DAY)
    deleted = {
        deck: DeckVersion((), twin_weights(db, course, version, numbered))
        for deck, numbered in _deleted_decks(db, course, version).items()
    }
    totals = totals_by_topic(lambda deck, v: deleted.get(deck) or cache.deck_version(deck, v), slides)
    count = count_statements(db, cache, sample, totals | totals_by_unit(cache, slides), settings)
    scale, renamed = len(stale) / max(1, len(sample)), any(one.weights for one in deleted.values())
    return RestatePreview(
        len({day.learner for day in stale}),
        len({day.day for day in stale}),
        round(count.statements * scale),
        round(count.voids * scale),
        estimated=scale > 1 or renamed or _has_new_calendar(db, course),
    )


def restate(store: Store, course: int) -> None:
    """Count the course's reading under its newest version. On finalised days only topics and units change.

    If this is cut short, calling it again finishes the work.
    """
    with store.write(exclusive=True) as db:
        version, before_day = _newest(db, course), _EVERY_DAY
        if _has_new_calendar(db, course):
            course_rows.mark_reading(db, course, course_rows.match_keys(db, course))
            before_day = counter(db, SharedCounter.RETENTION_WATERMARK)
        db.execute(update(courses).filter_by(id=course).values(restated=version))
        apply_spellings(db, course)
        _follow_renames(db, course, version)
        advance(db, SharedCounter.CACHE_EPOCH)
    with store.read() as db:
        stale = _stale_days(db, course, version, before_day)
    cache = CourseCache()
    while stale:
        days, stale = stale[:_DAYS_PER_TRANSACTION], stale[_DAYS_PER_TRANSACTION:]
        with store.write() as db:
            ours = lock_learners(db, {day.learner for day in days})
            _move(db, cache.using(db), [day for day in days if day.learner in ours], version, before_day)
            waiting = _still_there(db, [day for day in days if day.learner not in ours])
        if waiting:
            stale += waiting
            time.sleep(_LOCKED_PAUSE_S)


def _newest(db: Connection, course: int) -> int:
    return int(db.execute(select(courses.c.version).filter_by(id=course)).scalar_one())


def _has_new_calendar(db: Connection, course: int) -> bool:
    """Say whether reading may be counted under another calendar than the newest version's."""
    restated = select(courses.c.restated).filter_by(id=course).scalar_subquery()
    query = select(func.count(versions.c.calendar.distinct())).filter_by(course=course)
    return bool(db.execute(query.where(versions.c.number >= restated)).scalar_one() > 1)


def _stale_days(db: Connection, course: int, version: int, before_day: int) -> list[LearnerCourseDay]:
    """Return the days with slide times under an earlier version, a learner's together."""
    query = select(*slide_times.c["course", "day", "learner"]).distinct().filter_by(course=course)
    query = query.where(slide_times.c.utc_day < before_day, slide_times.c.version < version)
    return list(starmap(LearnerCourseDay, db.execute(query.order_by("learner", "day"))))


def _still_there(db: Connection, days: Collection[LearnerCourseDay]) -> list[LearnerCourseDay]:
    """Leave out the days of learners who have been erased."""
    return bulk.select(db, slide_times, days, LearnerCourseDay, limit=1)


def _move(
    db: Connection, cache: CourseCache, days: Collection[LearnerCourseDay], version: int, before_day: int
) -> None:
    old = bulk.load(db, slide_times, days, SlideKey, SlideTotal)
    changed = replace_slide_times(db, cache, old, _under(old, version, before_day))
    schedule_statements(db, dict.fromkeys(changed, now_us(db)))


def _deleted_decks(db: Connection, course: int, version: int) -> dict[int, SlideIds]:
    """Return the last slides of each deck that this version lacks."""
    found = {}
    for deck in db.scalars(select(decks.c.id).filter_by(course=course, position=None)).all():
        last = db.execute(select(editions).filter_by(deck=deck).order_by(editions.c.version.desc())).first()
        if last and last.version < version:
            found[deck] = stored_numbers(db, last.text, last.edition)
    return found


def _follow_renames(db: Connection, course: int, version: int) -> None:
    """Give a deleted deck the weights and units of the deck that has its text under another name."""
    outlines = OutlineWriter(db, course)
    for deck, numbered in _deleted_decks(db, course, version).items():
        save_deck_version(db, deck, version, numbered, twin_weights(db, course, version, numbered))
        outlines.follow_rename(deck, version)


def _under(rows: dict[SlideKey, SlideTotal], version: int, before_day: int) -> dict[SlideKey, SlideTotal]:
    """Move the slide times of the UTC days before one to this matrix version."""
    merged: dict[SlideKey, SlideTotal] = {}
    for old, total in rows.items():
        key = replace(old, version=max(old.version, version)) if old.utc_day < before_day else old
        merged[key] = merged[key] + total if key in merged else total
    return merged
