"""Sends statements to a topic, keyed by learner."""

from collections.abc import Sequence

from lector.adapters.kafka.producer import MAX_RECORD_BYTES, Producer
from lector.adapters.kafka.settings import KafkaSettings
from lector.adapters.sinks.base import OutgoingStatement, SinkUnavailable
from lector.scoring.errors import LectorError, UsageError


class KafkaSink:
    """A batch that is sent again after a crash is in the topic twice, with the same ids and bytes."""

    name = "kafka"

    def __init__(self, settings: KafkaSettings) -> None:
        if settings.output_topic is None:
            raise UsageError("No topic is set for our statements. Set output_topic under [kafka].")
        self._topic = settings.output_topic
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

    def close(self) -> None:
        self._producer.close()
