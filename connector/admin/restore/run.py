"""Resumes from a backup. Publishing is paused until the totals are whole and the sinks have been scanned."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, delete, exists, func, select

from lector.connector.access.signing_keys import replace_signing_secret
from lector.connector.admin import replay
from lector.connector.admin.restore.reconcile import correct_queues, import_statements
from lector.connector.admin.restore.sink_scan import SinkScan
from lector.connector.config.settings import Settings
from lector.connector.pipeline.batch import BatchRunner
from lector.connector.pipeline.ingest import offset_gaps
from lector.connector.pipeline.ingest.stage import IngestCounts
from lector.connector.pipeline.sinks import configured_sinks
from lector.connector.store.database import Store, is_postgres
from lector.connector.store.events import TimeSpan, days_with_events
from lector.connector.store.identities import identifiers
from lector.connector.store.outbox import register_sinks
from lector.connector.store.rule_history import rule_history
from lector.connector.store.schema.access import web_keys
from lector.connector.store.schema.events import gaps
from lector.connector.store.schema.outbox import statements
from lector.connector.store.schema.recovery import sightings
from lector.connector.store.schema.times import pending
from lector.connector.store.shared_state import (
    SharedCounter,
    SharedValue,
    counter,
    set_shared_value,
    shared_value,
)
from lector.scoring.errors import LectorError
from lector.scoring.plurals import counted
from lector.scoring.progress import Progress
from lector.scoring.reading.events import DAY, SECOND

_UNDER_WAY = "a restore has not ended; `lector replay` goes on with it"


@dataclass(frozen=True, slots=True)
class RestoreResult:
    imported: int
    unknown_courses: list[str]


def is_restored(store: Store, settings: Settings) -> bool:
    with store.read() as db:
        paused = shared_value(db, SharedValue.PUBLISHING_PAUSED)
    return bool(paused or offset_gaps.behind(store, settings.kafka))


def pause_publishing(store: Store, settings: Settings) -> None:
    with store.write(exclusive=True) as db:
        set_shared_value(db, SharedValue.PUBLISHING_PAUSED, _UNDER_WAY)
        # Links and sessions name learners by numbers, which a restored store gives out anew.
        replace_signing_secret(db)
    register_sinks(store, [sink.name for sink in configured_sinks(settings)])


def catch_up(store: Store, settings: Settings, progress: Progress) -> IngestCounts:
    """Ingest everything that came since the backup."""
    counts = add_up(replay.catch_up(store, settings), progress)
    with store.read() as db:
        has_served = db.scalar(select(exists(web_keys.select())))
    if settings.lrs.url and (has_served or settings.web.url):
        counts += add_up(replay.own_reading(store, settings), progress)
    return counts


def add_up(batches: Iterable[IngestCounts], progress: Progress) -> IngestCounts:
    total = IngestCounts()
    for counts in batches:
        total += counts
        progress("Events", total.reading + total.other, 0)
    return total


def reconcile(runner: BatchRunner, *, accept_loss: bool = False) -> RestoreResult:
    """Reconcile the store with the sinks, and resume publishing. Raises LectorError if reading is missing."""
    store, settings = runner.store, runner.settings
    with store.read() as db:
        if db.scalar(select(exists().where(gaps.c.kind == "retention"))):
            raise LectorError(
                "Kafka has deleted records that this store lacks (see `lector status`), so totals that were "
                "sent would fall. Take them in with `lector backfill` if you can. Then run "
                "`lector dismiss gaps`, and `lector replay` again, with --accept-loss if you cannot. "
                "Publishing stays paused."
            )
    runner.derive()
    scan = SinkScan(store, runner.progress)
    scan.scan(configured_sinks(settings))
    with store.write() as db:
        if is_postgres(db):
            db.exec_driver_sql("ANALYZE sightings")
    imported = sum(import_statements(store, voiding=settings.statements.voiding))
    with store.read() as db:
        if not accept_loss and (lost := _days_without_events(db)):
            raise LectorError(
                f"the sinks have statements for {counted(lost, 'learner-day')} whose events this store "
                "lacks, so those totals would fall. Repeat any `lector backfill` since the backup, and then "
                "`lector replay`; or give --accept-loss. Publishing stays paused."
            )
    with store.write(exclusive=True) as db:
        correct_queues(db, with_lrs=bool(settings.lrs.url))
        db.execute(delete(sightings))
        db.execute(delete(gaps).filter_by(kind="behind"))
        set_shared_value(db, SharedValue.PUBLISHING_PAUSED, None)
    return RestoreResult(imported, sorted(scan.unknown_courses))


def _days_without_events(db: Connection) -> int:
    """Count the learner-days that are about to change although no event lies near their last emitted reading.

    A lower total alone would prove nothing, since late events and voids lower totals too.
    """
    key = (statements.c.course, statements.c.day, statements.c.learner)
    query = select(statements.c.learner, func.max(statements.c.read_us)).group_by(*key)
    query = query.where(statements.c.topic != 0, *(column == pending.c[column.name] for column in key))
    near_us = max(rule.idle_limit_us for _, rule in rule_history(db)) + SECOND
    watermark_us = counter(db, SharedCounter.RETENTION_WATERMARK) * DAY
    emitted = [(learner, at) for learner, at in db.execute(query) if at >= watermark_us]
    return sum(not _has_event(db, learner, at - near_us, at + near_us) for learner, at in emitted)


def _has_event(db: Connection, learner: int, from_us: int, to_us: int) -> bool:
    numbers, days = {learner, *identifiers(db, [learner])}, range(from_us // DAY, to_us // DAY + 1)
    return bool(days_with_events(db, [TimeSpan(day, one, from_us, to_us) for day in days for one in numbers]))
