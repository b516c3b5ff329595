"""Reads the sources again, beside the service or without it."""

from collections.abc import Iterator
from contextlib import closing

from lector.adapters.kafka import rereading, topics
from lector.adapters.kafka.positions import Notice, starting_point
from lector.adapters.kafka.rereading import Offsets
from lector.adapters.lrs.client import LrsClient
from lector.adapters.lrs.feed import LrsFeed
from lector.adapters.xapi.outgoing import reading
from lector.adapters.xapi.reader import StatementReader
from lector.connector.recovery.gaps import note
from lector.connector.settings import Settings
from lector.connector.stages.ingest import Tally, ingest
from lector.connector.store import feeds
from lector.connector.store.database import Store
from lector.connector.store.feeds import Position
from lector.connector.store.state import now_us

_FEED = "replay"


def since(store: Store, settings: Settings, time_us: int) -> Iterator[Tally]:
    """What Kafka stamped from this time on. The stored offsets stay, as records before it may be unread."""
    starts, ends = topics.offsets_at(settings.kafka, time_us), topics.end_offsets(settings.kafka)
    return _between(store, settings, starts, ends, advance=False)


def begins_later(settings: Settings, time_us: int) -> list[str]:
    """The partitions of which Kafka may have deleted records from after this time."""
    starts, firsts = topics.offsets_at(settings.kafka, time_us), rereading.first_offsets(settings.kafka)
    return [f"{topic}/{part}" for (topic, part), at in starts.items() if 0 < at == firsts[topic, part]]


def catch_up(store: Store, settings: Settings) -> Iterator[Tally]:
    """From where the store stands to the end of every source. What Kafka no longer has is noted as a gap."""
    if settings.kafka.servers:
        yield from _catch_up_with_kafka(store, settings)
    if settings.lrs_source.url:
        with store.read() as db:
            start = feeds.stored_cursor(db, "lrs-source")
        with closing(LrsFeed(settings.lrs_source)) as feed:
            for page, cursor in feed.poll(start):
                yield _ingest(store, settings, page, Position("lrs-source", cursor=cursor))


def own_reading(store: Store, settings: Settings) -> Iterator[Tally]:
    """What the built-in reader recorded never passes Kafka, so only the LRS has another copy."""
    with closing(LrsClient(settings.lrs)) as client:
        for verb in reading.VERBS:
            for rows in client.rows(0, verb=verb):
                ours = [row.body for row in rows if f'"{reading.PLATFORM}"'.encode() in row.body]
                yield _ingest(store, settings, ours, Position(_FEED))


def _catch_up_with_kafka(store: Store, settings: Settings) -> Iterator[Tally]:
    with store.read() as db:
        stored = feeds.stored_offsets(db)
    firsts, ends = rereading.first_offsets(settings.kafka), topics.end_offsets(settings.kafka)
    starts = {}
    notices: list[Notice] = []
    for one, end in ends.items():
        starts[one], found = starting_point(
            one, stored=stored.get(one, 0), committed=None, earliest=firsts[one], end=end
        )
        notices += found
    with store.write() as db:
        note(db, notices)
        feeds.save_position(db, Position(_FEED, starts), None)
    yield from _between(store, settings, starts, ends, advance=True)


def _between(
    store: Store, settings: Settings, starts: Offsets, ends: Offsets, *, advance: bool
) -> Iterator[Tally]:
    reader = StatementReader(settings.readers)
    for batch in rereading.batches_between(settings.kafka, starts, ends):
        position = Position(_FEED, batch.offsets if advance else {})
        yield ingest(store, batch.outcomes(reader, now_us()), position)


def _ingest(store: Store, settings: Settings, page: list[bytes], position: Position) -> Tally:
    read, now = StatementReader(settings.readers).read, now_us()
    return ingest(store, [outcome for body in page for outcome in read(body, "lrs-source", now)], position)
