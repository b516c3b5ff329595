"""The entry point of the derive stage."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from sqlalchemy import Connection

from lector.connector.config.settings import StatementSettings
from lector.connector.pipeline.derive.affected_days import affected_days
from lector.connector.pipeline.derive.attribution import SlideTimeBuilder
from lector.connector.pipeline.derive.claims import Claim, claim
from lector.connector.pipeline.derive.day_events import DayEvents
from lector.connector.pipeline.derive.totals import changed_slide_times, replace_days
from lector.connector.pipeline.series_totals import totals_by_topic, totals_by_unit
from lector.connector.store import identities
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.database import Store
from lector.connector.store.locks import kept_alive
from lector.connector.store.pending import hurry_statements, schedule_statements
from lector.connector.store.rows import LearnerCourseDay, LearnerDay, SeriesKey, TopicTotal
from lector.connector.store.rule_history import rule_history
from lector.connector.store.shared_state import SharedCounter, counter
from lector.scoring.reading.events import SECOND
from lector.scoring.reading.rule import visits_under

_DAYS_PER_TRANSACTION = 400
# Putting more events than this in order can take seconds, if many have the same time.
_MANY_EVENTS = 2000


def derive(store: Store, cache: CourseCache, settings: StatementSettings) -> Iterator[int]:
    """Compute every dirty day again. Yields how many after each transaction; the caller may stop there."""
    while identities.resolve_batch(store):
        yield 0
    after: int | None = 0
    while after is not None:
        with store.write() as db:
            claims, after = claim(db, after, _DAYS_PER_TRANSACTION)
            if claims:
                built, days = _build(db, cache.using(db), claims, loader := DayEvents(db))
                loader.save_set_aside()
                _schedule(db, claims, replace_days(db, cache, built, days), settings)
        yield sum(len(work.days) for work in claims)


def preview_totals(
    db: Connection, cache: CourseCache, claims: Sequence[Claim]
) -> tuple[set[LearnerCourseDay], dict[SeriesKey, TopicTotal]]:
    """Return the days that deriving these would change, with their totals by topic and by unit."""
    days, slides = changed_slide_times(db, *_build(db, cache, claims, DayEvents(db)))
    return days, totals_by_topic(cache.deck_version, slides) | totals_by_unit(cache, slides)


def _build(
    db: Connection, cache: CourseCache, claims: Sequence[Claim], loader: DayEvents
) -> tuple[SlideTimeBuilder, set[LearnerDay]]:
    """Compute the times of the days that these claims affect, and return them with those days."""
    rules = rule_history(db)
    watermark = counter(db, SharedCounter.RETENTION_WATERMARK)
    to_write, to_read = affected_days(db, claims, [rule for _, rule in rules])
    learner_of = {number: work.learner for work in claims for number in work.identifiers}
    teachers = {(course, learner_of[number]) for course, number in identities.courses_taught(db, learner_of)}
    built = SlideTimeBuilder(cache, teachers)
    replaced: set[LearnerDay] = set()
    for work, theirs in loader.of(claims, to_read):
        days = {day for day in to_write[work.learner] if day >= watermark}
        with kept_alive(db) if len(theirs) > _MANY_EVENTS else nullcontext():
            visits = visits_under(theirs, rules)
        built.add(work.learner, visits, days, loader.numbers)
        replaced.update(LearnerDay(owner, day) for day in days for owner in work.owners)
    return built, replaced


def _schedule(
    db: Connection, claims: Sequence[Claim], changed: set[LearnerCourseDay], settings: StatementSettings
) -> None:
    """Make statements due soon after a closing event, and otherwise after the longest wait."""
    wait_us = round(settings.longest_wait_s * SECOND)
    due = {owner: work.since_us + wait_us for work in claims for owner in work.owners}
    closed = {
        work.learner: min(due[work.learner], work.closed_us + round(settings.after_close_s * SECOND))
        for work in claims
        if work.closed_us is not None
    }
    # A closing event that changes no total still sends the changes before it.
    hurry_statements(db, closed)
    due |= closed
    schedule_statements(db, {day: due[day.learner] for day in changed})
