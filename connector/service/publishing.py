"""Publish, to one sink."""

import structlog

from lector.adapters.sinks import Sink
from lector.connector.service.worker import Worker
from lector.connector.stages.publish import publish

_PAUSE_S = 0.25

log = structlog.get_logger()


class Publishing:
    def __init__(self, worker: Worker, sink: Sink) -> None:
        self.name = f"publish-{sink.name}"
        self._worker = worker
        self._sink = sink

    def step(self) -> float:
        for sent in publish(self._worker.store, self._sink):
            self._worker.metrics.delivered(self._sink.name, sent)
            if sent.refused:
                message = "Statements were refused; `lector export refused` tells why"
                log.warning(message, sink=self._sink.name, count=len(sent.refused))
            if not self._worker.crew.going():
                break
        return _PAUSE_S

    def close(self) -> None:
        self._sink.close()
