"""Writes records to a topic, and waits until every replica has them."""

from collections.abc import Iterable
from contextlib import closing
from itertools import islice

from kafka import KafkaProducer

from lector.adapters.kafka.connection import client_options, explained, missing_topic, partition_counts
from lector.adapters.kafka.settings import KafkaSettings
from lector.scoring.errors import LectorError

KeyedRecord = tuple[bytes | None, bytes]
"""A key and a value. Records with one key stay in order."""

MAX_RECORD_BYTES = 10**6
_IN_FLIGHT = 2000


class Producer:
    """Writes records to Kafka. It connects when first used, and again after a failure."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._client: KafkaProducer | None = None

    def write(self, topic: str, records: Iterable[KeyedRecord]) -> None:
        """Write the records and wait for their acknowledgement. After a LectorError, some may be written."""
        unsent = iter(records)
        # The client's buffer has no bound of its own.
        while some := list(islice(unsent, _IN_FLIGHT)):
            with explained(self._settings):
                self._write(topic, some)

    def close(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            client.close(timeout=0)

    def _write(self, topic: str, records: list[KeyedRecord]) -> None:
        client = self._client = self._client or self._connect(topic)
        try:
            receipts = [client.send(topic, key=key, value=value) for key, value in records]
            client.flush(timeout=2 * self._settings.timeout_s)
            for receipt in receipts:
                receipt.get(timeout=self._settings.timeout_s)
        except BaseException:
            # What is still queued must not arrive after a later batch.
            self.close()
            raise

    def _connect(self, topic: str) -> KafkaProducer:
        if topic not in partition_counts(self._settings):
            raise LectorError(missing_topic(topic))
        timeout_ms = int(self._settings.timeout_s * 1000)
        return KafkaProducer(
            **client_options(self._settings),
            enable_idempotence=True,
            acks="all",
            max_in_flight_requests_per_connection=1,
            max_block_ms=timeout_ms,
            delivery_timeout_ms=2 * timeout_ms,
            linger_ms=20,
            batch_size=2**17,
            metrics_enabled=False,
        )


def produce(settings: KafkaSettings, topic: str, values: Iterable[KeyedRecord]) -> None:
    with closing(Producer(settings)) as producer:
        producer.write(topic, values)
