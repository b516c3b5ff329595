"""Reads Kafka and an LRS into the store, for the service, `lector replay` and `lector backfill`."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from lector.adapters.csv.datetimes import parse_day
from lector.adapters.kafka.consumer import OffsetGap
from lector.adapters.lrs.client import LrsClient
from lector.adapters.lrs.settings import LrsSettings
from lector.adapters.lrs.source import LrsSource
from lector.adapters.parsed_records import ParsedRecord
from lector.adapters.xapi.parser import StatementParser
from lector.connector.config.clock import Clock
from lector.connector.config.settings import Settings
from lector.connector.pipeline.ingest import offset_gaps
from lector.connector.pipeline.ingest.stage import IngestCounts, ingest
from lector.connector.store import checkpoints
from lector.connector.store.checkpoints import Checkpoint
from lector.connector.store.database import Store
from lector.scoring.calendar import to_us
from lector.scoring.errors import UsageError

LRS_SOURCE = "lrs-source"


def stored_offsets(store: Store) -> dict[tuple[str, int], int]:
    with store.read() as db:
        return checkpoints.stored_offsets(db)


def record_gaps(store: Store, gaps: Sequence[OffsetGap]) -> None:
    if gaps:
        with store.write(exclusive=True) as db:
            offset_gaps.record(db, gaps)


def sign_off(store: Store, worker: str) -> None:
    with store.write() as db:
        checkpoints.sign_off(db, worker)


def poll_lrs(
    store: Store, source: LrsSource, parser: StatementParser, worker: str | None = None
) -> Iterator[IngestCounts]:
    """Ingest what the LRS has beyond the checkpoint, page by page. A worker then reports being up to date."""
    with store.read() as db:
        start = checkpoints.stored_cursor(db, LRS_SOURCE)
    taken = 0
    for page, cursor in source.poll(start):
        taken += len(page)
        # An LRS does not say how much is left, so a long poll counts as a backlog.
        lagging = worker if taken >= checkpoints.BACKLOG else None
        yield ingest_page(store, parser, page, Checkpoint(LRS_SOURCE, {}, cursor, lagging, taken))
    if worker:
        yield ingest(store, [], Checkpoint(LRS_SOURCE, worker=worker))


def ingest_page(store: Store, parser: StatementParser, page: list[bytes], at: Checkpoint) -> IngestCounts:
    now = store.clock()
    return ingest(store, [record for body in page for record in parser.read(body, LRS_SOURCE, now)], at)


def records_between(settings: Settings, first: str, last: str | None, clock: Clock) -> Iterator[ParsedRecord]:
    """Fetch the reading of these days, both included, in the site's zone. Raises UsageError at once."""
    lrs = settings.lrs_source if settings.lrs_source.url else settings.lrs
    if not lrs.url:
        raise UsageError("No LRS is set to fetch from. Set lrs_source.url or lrs.url.")
    zone = ZoneInfo(settings.time_zone)
    since_us = to_us(datetime.combine(_day("--from", first), time.min, zone))
    until_us = to_us(datetime.combine(_day("--to", last), time.max, zone)) if last else None
    if since_us > (until_us or clock()):
        raise UsageError("--from must not come after --to, or after today.")
    return _fetched(lrs, StatementParser(settings.readers), since_us, until_us, clock)


def _day(option: str, text: str) -> date:
    try:
        return parse_day(text)
    except ValueError as error:
        raise UsageError(f"{option}: {error}.") from None


def _fetched(
    lrs: LrsSettings, parser: StatementParser, since_us: int, until_us: int | None, clock: Clock
) -> Iterator[ParsedRecord]:
    with closing(LrsClient(lrs)) as client:
        for page in client.statements(since_us=since_us, until_us=until_us):
            now = clock()
            yield from (record for body in page for record in parser.read(body, "lrs-source", now))
