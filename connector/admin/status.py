"""Gathers and formats what `lector status` shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from lector.adapters.kafka import standalone
from lector.connector.admin.clock_check import retention_waits_since
from lector.connector.config.settings import Settings
from lector.connector.pipeline.input_warnings import course_warnings, file_warnings
from lector.connector.store.activity_setting import NOTICES, why_off
from lector.connector.store.checkpoints import stored_offsets
from lector.connector.store.database import Store
from lector.connector.store.events import MOST_EVENTS_A_DAY
from lector.connector.store.migrate import schema_version
from lector.connector.store.queries import status as queries
from lector.connector.store.queries.misplaced import MisplacedReading, misplaced_reading
from lector.connector.store.queries.status import (
    Backlog,
    CourseState,
    DaySetAside,
    GapState,
    SinkState,
    SourceState,
)
from lector.connector.store.queries.unmatched import UnmatchedReading, unmatched_reading
from lector.scoring.errors import LectorError
from lector.scoring.plurals import counted

_GAPS = {
    "retention": "were deleted by Kafka before they were read",
    "behind": "were read again, because the store was behind its consumer group",
    "reset": "mark a partition that started anew",
}


@dataclass(frozen=True, slots=True)
class Status:
    """The report. `lag` counts the Kafka records still to read, and is None if Kafka gave no answer."""

    store: str
    schema: str | None
    lag: int | None
    kafka_error: str | None
    backlog: Backlog
    sources: list[SourceState]
    gaps: list[GapState]
    sinks: list[SinkState]
    courses: list[CourseState]
    waiting: list[UnmatchedReading]
    misplaced: list[MisplacedReading]
    source_problems: list[str]
    set_aside: list[DaySetAside]
    clock_jumped_from: datetime | None
    """The confirmed time, where retention waits because the clock is far ahead of it."""
    warnings: list[str]
    activity_off: str | None = None


def status_of(store: Store, settings: Settings) -> Status:
    ends, error = None, None
    try:
        ends = standalone.end_offsets(settings.kafka) if settings.kafka.servers else None
    except LectorError as failure:
        error = str(failure)
    with store.read() as db:
        read = stored_offsets(db)
        lag = None if ends is None else sum(max(0, end - read.get(part, 0)) for part, end in ends.items())
        return Status(
            *(str(store), schema_version(db), lag, error, queries.backlog(db)),
            *(queries.source_states(db), queries.all_gaps(db), queries.sink_states(db)),
            *(queries.course_states(db), unmatched_reading(db), misplaced_reading(db)),
            source_problems=queries.source_problems(db),
            warnings=[*file_warnings(db), *course_warnings(db, settings.materials)],
            activity_off=why_off(db),
            set_aside=queries.days_set_aside(db),
            clock_jumped_from=retention_waits_since(db, settings),
        )


def lines_of(status: Status) -> Iterator[str]:
    backlog = status.backlog
    yield f"Store     {status.store}, schema {status.schema}"
    if backlog.hold:
        yield f"PAUSED    No statements are made or sent: {backlog.hold}."
    if status.clock_jumped_from:
        since = _when(status.clock_jumped_from)
        yield f"CLOCK     The clock has jumped ahead from {since}, so retention waits."
        yield from _below("Correct the clock or, if it is right, run `lector dismiss clock`")
    if status.lag is not None or status.kafka_error:
        yield f"Lag       {status.kafka_error or f'{status.lag:,} records in Kafka'}"
    for source in status.sources:
        newest = _when(source.newest_event)
        yield f"Source    {source.name}: last read {_when(source.polled)}, newest event {newest}"
    for gap in status.gaps:
        span = f"{gap.topic}/{gap.partition}: offsets {gap.from_offset:,} to {gap.to_offset:,}"
        yield f"Gap       {span} {_GAPS[gap.kind]} ({_when(gap.seen)})"
    yield f"Backlog   {backlog.days_to_derive:,} learner-days to derive, {backlog.days_to_tell:,} to emit"
    yield f"Rejected  {backlog.rejected:,} records; {backlog.too_old:,} events were too old"
    for one in status.set_aside:
        size = f"{one.events:,} reading events, where the limit is {MOST_EVENTS_A_DAY:,}"
        yield f"Set aside {one.day} of {one.learner}: {size}"
    for sink in status.sinks:
        queue = f"{sink.queued:,} queued" + f" since {_when(sink.oldest)}" * bool(sink.queued)
        yield f"Sink      {sink.name}: {queue}, {sink.refused:,} refused, last sent {_when(sink.last_sent)}"
        yield from _below(sink.error)
    if status.activity_off:
        yield f"Activity  {NOTICES[status.activity_off]}"
    for problem in status.source_problems:
        yield f"PROBLEM   {problem}"
    for warning in status.warnings:
        yield f"Warning   {warning}"
    for course in status.courses:
        yield f"Course    {course.course or course.origin}: {_matrix(course)}"
        yield from _below(course.error and f"The last refresh failed: {course.error}", *course.warnings)
    if seconds := sum(one.seconds for one in status.misplaced):
        yield f"Misplaced {seconds:,.0f} s are counted in another course than their statements name"
        yield from _below("`lector rematch` shows them, and can take them out")
    for unmatched in status.waiting:
        named = f" in {unmatched.course}" * bool(unmatched.course)
        amount = f"{unmatched.seconds:,.0f} s of {counted(unmatched.learners, 'learner')}"
        yield f"Unmatched {unmatched.material}{named}: {amount}"
        yield from _below(
            unmatched.reason, *(f"candidate: {deck} in {course}" for course, deck in unmatched.candidates)
        )


def _matrix(course: CourseState) -> str:
    if course.version is None:
        return "no matrix yet"
    return (
        f"version {course.version} ({course.method}) of {counted(course.decks, 'deck')}, "
        f"built {_when(course.built)}, checked {_when(course.checked)}"
    )


def _below(*remarks: str | None) -> Iterator[str]:
    return (f"{'':12}{remark}" for remark in remarks if remark)


def _when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC" if moment else "never"
