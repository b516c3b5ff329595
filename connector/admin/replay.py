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
from lector.connector.pipeline.ingest.event_sources import ingest_page, poll_lrs, stored_offsets
from lector.connector.pipeline.ingest.offset_gaps import record
from lector.connector.pipeline.ingest.stage import IngestCounts, ingest
from lector.connector.store import checkpoints
from lector.connector.store.checkpoints import Checkpoint
from lector.connector.store.database import Store

_SOURCE = "replay"


def since(store: Store, settings: Settings, time_us: int) -> Iterator[IngestCounts]:
    """Ingest Kafka's records from this time on. The checkpoint stays, as earlier records may be unread."""
    starts, ends = standalone.offsets_at(settings.kafka, time_us), standalone.end_offsets(settings.kafka)
    return _between(store, settings, starts, ends, advance=False)


def begins_later(settings: Settings, time_us: int) -> list[str]:
    """Return the partitions of which Kafka may have deleted records from after this time."""
    starts, firsts = standalone.offsets_at(settings.kafka, time_us), standalone.first_offsets(settings.kafka)
    return [f"{topic}/{part}" for (topic, part), at in starts.items() if 0 < at == firsts[topic, part]]


def catch_up(store: Store, settings: Settings) -> Iterator[IngestCounts]:
    """Ingest every event source from its checkpoint to its end. Deleted records become an offset gap."""
    if settings.kafka.servers:
        yield from _catch_up_with_kafka(store, settings)
    if settings.lrs_source.url:
        with closing(LrsSource(settings.lrs_source)) as source:
            yield from poll_lrs(store, source, StatementParser(settings.readers))


def own_reading(store: Store, settings: Settings) -> Iterator[IngestCounts]:
    """Ingest the built-in reader's statements from the LRS, which has their only other copy."""
    with closing(LrsClient(settings.lrs)) as client:
        for verb in reader_events.VERBS:
            for rows in client.rows(0, verb=verb):
                ours = [row.body for row in rows if f'"{reader_events.PLATFORM}"'.encode() in row.body]
                yield ingest_page(store, StatementParser(settings.readers), ours, Checkpoint(_SOURCE))


def _catch_up_with_kafka(store: Store, settings: Settings) -> Iterator[IngestCounts]:
    stored = stored_offsets(store)
    firsts, ends = standalone.first_offsets(settings.kafka), standalone.end_offsets(settings.kafka)
    starts = {}
    notices: list[OffsetGap] = []
    for one, end in ends.items():
        starts[one], found = starting_point(
            one, stored=stored.get(one, 0), committed=None, earliest=firsts[one], end=end
        )
        notices += found
    with store.write() as db:
        record(db, notices)
        checkpoints.save_checkpoint(db, Checkpoint(_SOURCE, starts), None)
    yield from _between(store, settings, starts, ends, advance=True)


def _between(
    store: Store, settings: Settings, starts: Offsets, ends: Offsets, *, advance: bool
) -> Iterator[IngestCounts]:
    parser = StatementParser(settings.readers)
    for batch in standalone.batches_between(settings.kafka, starts, ends):
        checkpoint = Checkpoint(_SOURCE, batch.offsets if advance else {})
        yield ingest(store, batch.parse(parser, store.clock()), checkpoint)
