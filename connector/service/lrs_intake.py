"""Ingest from an LRS that is polled."""

from lector.adapters.lrs.feed import LrsFeed
from lector.adapters.xapi.reader import StatementReader
from lector.connector.service.worker import Worker
from lector.connector.stages.ingest import ingest
from lector.connector.store import feeds
from lector.connector.store.leases import lease
from lector.connector.store.state import now_us


class LrsIntake:
    """One worker polls at a time."""

    name = "lrs-source"

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._id = f"{worker.name}:{self.name}"
        self._feed = LrsFeed(worker.settings.lrs_source)
        self._reader = StatementReader(worker.settings.readers)

    def step(self) -> float:
        with lease(self._worker.store, self.name) as held:
            if held:
                self._poll()
        return self._worker.settings.lrs_source.poll_interval_s

    def close(self) -> None:
        self._feed.close()
        with self._worker.store.write() as db:
            feeds.sign_off(db, self._id)

    def _poll(self) -> None:
        with self._worker.store.read() as db:
            start = feeds.stored_cursor(db, self.name)
        taken = 0
        for page, cursor in self._feed.poll(start):
            taken += len(page)
            # An LRS does not say how much is left, so a long poll counts as a backlog.
            backlog = taken >= feeds.BACKLOG
            self._store(page, feeds.Position(self.name, {}, cursor, self._id if backlog else None, taken))
            if not self._worker.crew.going():
                return
        self._store([], feeds.Position(self.name, worker=self._id))

    def _store(self, page: list[bytes], position: feeds.Position) -> None:
        now = now_us()
        outcomes = [outcome for body in page for outcome in self._reader.read(body, self.name, now)]
        self._worker.metrics.took(self.name, ingest(self._worker.store, outcomes, position), 0)
