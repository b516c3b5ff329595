"""Sends statements to a topic, keyed by learner."""

from collections.abc import Iterator, Sequence

from lector.adapters.kafka.producer import MAX_RECORD_BYTES, Producer
from lector.adapters.kafka.settings import KafkaSettings
from lector.adapters.kafka.standalone import batches_between, end_offsets, first_offsets
from lector.adapters.sinks.base import Batching, OutgoingStatement, SinkUnavailable
from lector.scoring.errors import LectorError, UsageError


class KafkaSink:
    """Writes to Kafka. A batch that is sent again after a crash is there twice, with the same bytes."""

    name = "kafka"
    batching = Batching()

    def __init__(self, settings: KafkaSettings) -> None:
        if settings.output_topic is None:
            raise UsageError("No topic is set for our statements. Set output_topic under [kafka].")
        self._settings, self._topic = settings, settings.output_topic
        self._producer = Producer(settings)

    def send(self, batch: Sequence[OutgoingStatement]) -> dict[str, str]:
        too_large = f"larger than the {MAX_RECORD_BYTES:,} bytes that Kafka takes"
        refused = {
            one.id: too_large for one in batch if len(one.body) + len(one.key.encode()) > MAX_RECORD_BYTES
        }
        try:
            self._producer.write(
                self._topic, [(one.key.encode(), one.body) for one in batch if one.id not in refused]
            )
        except LectorError as error:
            raise SinkUnavailable(str(error)) from error
        return refused

    def read_back(self) -> Iterator[bytes]:
        output = self._settings.model_copy(update={"topics": [self._topic]})
        for batch in batches_between(output, first_offsets(output), end_offsets(output)):
            yield from (record.value for record in batch.records)

    def close(self) -> None:
        self._producer.close()
