"""Records offset gaps in Kafka, and pauses publishing when one shows that the store is a restored backup."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete

from lector.adapters.kafka.consumer import OffsetGap
from lector.adapters.kafka.settings import KafkaSettings
from lector.adapters.kafka.standalone import group_offsets
from lector.connector.store import checkpoints
from lector.connector.store.database import Store, now_us, upsert
from lector.connector.store.schema.events import gaps
from lector.connector.store.shared_state import SharedValue, set_shared_value

RESTORED = "the store is behind Kafka's consumer group, as after a restored backup; run `lector replay`"


def record(db: Connection, found: Sequence[OffsetGap]) -> None:
    for one in found:
        where = {"topic": one.topic, "part": one.partition, "from_offset": one.from_offset}
        upsert(db, gaps, **where, kind=one.kind, to_offset=one.to_offset, seen_us=now_us(db))
        if one.kind == "behind":
            set_shared_value(db, SharedValue.PUBLISHING_PAUSED, RESTORED)
        elif one.kind == "reset":
            checkpoints.move_offset(db, one.topic, one.partition, one.to_offset)


def behind(store: Store, settings: KafkaSettings) -> list[OffsetGap]:
    """Find partitions where the consumer group is ahead of the store. Raises LectorError.

    It does not join the group, which can take a whole session timeout.
    """
    with store.read() as db:
        known = {one: at for one, at in checkpoints.stored_offsets(db).items() if one[0] in settings.topics}
    if not (settings.servers and known):
        return []
    # A worker stores before it commits, so in this order its work cannot look like a restored backup.
    committed = group_offsets(settings, known)
    with store.read() as db:
        stored = checkpoints.stored_offsets(db)
    return [OffsetGap("behind", *one, at, stored[one]) for one, at in committed.items() if at > stored[one]]


def dismiss(store: Store) -> int:
    with store.write() as db:
        return db.execute(delete(gaps)).rowcount
