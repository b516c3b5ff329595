"""Reads the sources again, beside the service or without it."""

from collections.abc import Iterator
from contextlib import closing

from lector.adapters.kafka import standalone
from lector.adapters.kafka.consumer import OffsetGap, starting_point
from lector.adapters.kafka.standalone import Offsets
from lector.adapters.lrs.client import LrsClient
from lector.adapters.lrs.source import LrsSource
from lector.adapters.xapi.outgoing import reader_events
from lector.adapters.xapi.parser import StatementParser
from lector.connector.config.settings import Settings
from lector.connector.pipeline.ingest.offset_gaps import note
from lector.connector.pipeline.ingest.stage import IngestCounts, ingest
from lector.connector.store import checkpoints
from lector.connector.store.checkpoints import Checkpoint
from lector.connector.store.database import Store

_FEED = "replay"


def since(store: Store, settings: Settings, time_us: int) -> Iterator[IngestCounts]:
    """What Kafka stamped from this time on. The stored offsets stay, as records before it may be unread."""
    starts, ends = standalone.offsets_at(settings.kafka, time_us), standalone.end_offsets(settings.kafka)
    return _between(store, settings, starts, ends, advance=False)


def begins_later(settings: Settings, time_us: int) -> list[str]:
    """The partitions of which Kafka may have deleted records from after this time."""
    starts, firsts = standalone.offsets_at(settings.kafka, time_us), standalone.first_offsets(settings.kafka)
    return [f"{topic}/{part}" for (topic, part), at in starts.items() if 0 < at == firsts[topic, part]]


def catch_up(store: Store, settings: Settings) -> Iterator[IngestCounts]:
    """From where the store stands to the end of every source. What Kafka no longer has is noted as a gap."""
    if settings.kafka.servers:
        yield from _catch_up_with_kafka(store, settings)
    if settings.lrs_source.url:
        with store.read() as db:
            start = checkpoints.stored_cursor(db, "lrs-source")
        with closing(LrsSource(settings.lrs_source)) as feed:
            for page, cursor in feed.poll(start):
                yield _ingest(store, settings, page, Checkpoint("lrs-source", cursor=cursor))


def own_reading(store: Store, settings: Settings) -> Iterator[IngestCounts]:
    """What the built-in reader recorded never passes Kafka, so only the LRS has another copy."""
    with closing(LrsClient(settings.lrs)) as client:
        for verb in reader_events.VERBS:
            for rows in client.rows(0, verb=verb):
                ours = [row.body for row in rows if f'"{reader_events.PLATFORM}"'.encode() in row.body]
                yield _ingest(store, settings, ours, Checkpoint(_FEED))


def _catch_up_with_kafka(store: Store, settings: Settings) -> Iterator[IngestCounts]:
    with store.read() as db:
        stored = checkpoints.stored_offsets(db)
    firsts, ends = standalone.first_offsets(settings.kafka), standalone.end_offsets(settings.kafka)
    starts = {}
    notices: list[OffsetGap] = []
    for one, end in ends.items():
        starts[one], found = starting_point(
            one, stored=stored.get(one, 0), committed=None, earliest=firsts[one], end=end
        )
        notices += found
    with store.write() as db:
        note(db, notices)
        checkpoints.save_checkpoint(db, Checkpoint(_FEED, starts), None)
    yield from _between(store, settings, starts, ends, advance=True)


def _between(
    store: Store, settings: Settings, starts: Offsets, ends: Offsets, *, advance: bool
) -> Iterator[IngestCounts]:
    reader = StatementParser(settings.readers)
    for batch in standalone.batches_between(settings.kafka, starts, ends):
        position = Checkpoint(_FEED, batch.offsets if advance else {})
        yield ingest(store, batch.parse(reader, store.clock()), position)


def _ingest(store: Store, settings: Settings, page: list[bytes], position: Checkpoint) -> IngestCounts:
    read, now = StatementParser(settings.readers).read, store.clock()
    return ingest(store, [outcome for body in page for outcome in read(body, "lrs-source", now)], position)
