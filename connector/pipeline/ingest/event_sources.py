"""The bookkeeping of reading Kafka and an LRS, shared by the service and `lector replay`."""

from collections.abc import Iterator, Sequence

from lector.adapters.kafka.consumer import OffsetGap
from lector.adapters.lrs.source import LrsSource
from lector.adapters.xapi.parser import StatementParser
from lector.connector.pipeline.ingest import offset_gaps
from lector.connector.pipeline.ingest.stage import IngestCounts, ingest
from lector.connector.store import checkpoints
from lector.connector.store.checkpoints import Checkpoint
from lector.connector.store.database import Store

LRS_SOURCE = "lrs-source"


def stored_offsets(store: Store) -> dict[tuple[str, int], int]:
    with store.read() as db:
        return checkpoints.stored_offsets(db)


def record_gaps(store: Store, gaps: Sequence[OffsetGap]) -> None:
    if gaps:
        with store.write(exclusive=True) as db:
            offset_gaps.note(db, gaps)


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
