"""The one list of sinks. Publishing, `doctor` and restores all take theirs from it."""

from lector.adapters.kafka.sink import KafkaSink
from lector.adapters.lrs.sink import LrsSink
from lector.adapters.sinks.base import Sink
from lector.adapters.sinks.file import FileSink
from lector.connector.config.settings import Settings


def configured_sinks(settings: Settings) -> list[Sink]:
    sinks: list[Sink] = []
    if settings.lrs.url:
        sinks.append(LrsSink(settings.lrs, settings.lrs.concurrent_requests))
    if settings.kafka.output_topic:
        sinks.append(KafkaSink(settings.kafka))
    if settings.statements.file:
        sinks.append(FileSink(settings.statements.file))
    return sinks
