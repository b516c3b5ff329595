"""What Prometheus collects. No label names a learner."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from datetime import datetime

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.metrics_core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from lector.connector.pipeline.ingest.stage import IngestCounts
from lector.connector.pipeline.publish import PublishedBatch
from lector.connector.store.database import Connection, Store, StoreError, now_us
from lector.connector.store.queries import status
from lector.connector.store.queries.unmatched import unmatched_seconds
from lector.scoring.calendar import to_us
from lector.scoring.reading.events import SECOND

_DELAYS_S = (1, 2.5, 5, 7.5, 10, 15, 30, 60, 300, 900, 1200, 3600, 86_400)


class Metrics:
    """The metrics of one worker. Counters are its own, and gauges from the store are the same on all."""

    def __init__(self, store: Store) -> None:
        self._clock = store.clock
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(_StoreGauges(store))
        self.made = Counter("lector_statements_made", "Statements put in the outbox.", registry=registry)
        self._events = Counter("lector_events", "What came in.", ["source", "outcome"], registry=registry)
        waiting = Gauge("lector_write_wait_seconds", "The longest wait now to write.", registry=registry)
        waiting.set_function(store.writers.longest_wait_s)
        self._lag = Gauge("lector_lag_records", "Records still to read.", ["source"], registry=registry)
        self._sent = Counter(
            "lector_statements_sent",
            "Statements that a sink took or refused.",
            ["sink", "outcome"],
            registry=registry,
        )
        self._delay = Histogram(
            "lector_delivery_seconds",
            "From the last event that a statement counts until a sink has it.",
            ["sink"],
            buckets=_DELAYS_S,
            registry=registry,
        )

    def ingested(self, source: str, counts: IngestCounts, lag: int) -> None:
        for outcome, count in asdict(counts).items():
            self._events.labels(source, outcome).inc(count)
        self._lag.labels(source).set(lag)

    def delivered(self, sink: str, sent: PublishedBatch) -> None:
        self._sent.labels(sink, "taken").inc(len(sent.batch) - len(sent.refused))
        self._sent.labels(sink, "refused").inc(len(sent.refused))
        now, delay = self._clock(), self._delay.labels(sink)
        for row in sent.batch:
            if row.statement.id not in sent.refused:
                delay.observe(max(0, now - row.read_us) / SECOND)


class _StoreGauges(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterable[Metric]:
        try:
            with self._store.read() as db:
                gauges = [*_work(db), *_outbox(db), *_matrices(db)]
        except StoreError:
            gauges = []
        return [*gauges, _gauge("store_up", "Whether the store answers.", bool(gauges))]


def _work(db: Connection) -> Iterator[Metric]:
    backlog = status.backlog(db)
    yield _gauge("dirty_days", "Learner-days still to derive.", backlog.days_to_derive)
    yield _gauge("dirty_age_seconds", "The age of the oldest of them.", _age(db, status.dirty_since(db)))
    overdue = _age(db, status.statements_due_since(db))
    yield _gauge("statements_overdue_seconds", "Since statements that are not built yet were due.", overdue)
    yield _gauge("days_set_aside", "Learner-days with too many events.", len(status.days_set_aside(db)))
    jump = _age(db, status.clock_jumped_from(db))
    yield _gauge("clock_jump_seconds", "How far the clock has jumped ahead of the confirmed time.", jump)
    yield _gauge("rejected_records", "Rejected records that are kept.", backlog.rejected)
    yield _gauge("publishing_held", "Whether publishing is paused, as after a restore.", bool(backlog.hold))
    lost = sum(gap.to_offset - gap.from_offset for gap in status.all_gaps(db) if gap.kind == "retention")
    yield _gauge("lost_records", "Records that Kafka deleted before they were read.", lost)
    yield _gauge("waiting_seconds", "Reading that matches no deck, or several.", unmatched_seconds(db))
    behind = {one.name: _age(db, one.caught_up) for one in status.source_states(db) if one.caught_up}
    yield _gauges("source_age_seconds", "Since a source was last read to its end.", "source", behind)


def _outbox(db: Connection) -> Iterator[Metric]:
    sinks = status.sink_states(db)
    yield _gauges("outbox_depth", "Statements that a sink lacks.", "sink", {s.name: s.queued for s in sinks})
    ages = {sink.name: _age(db, sink.oldest) for sink in sinks}
    yield _gauges("outbox_age_seconds", "The age of the oldest of them.", "sink", ages)
    refused = {sink.name: sink.refused for sink in sinks}
    yield _gauges("refused_statements", "Statements that a sink refused.", "sink", refused)


def _matrices(db: Connection) -> Iterator[Metric]:
    states = status.course_states(db)
    built = {state.course: _age(db, state.built) for state in states if state.course}
    yield _gauges("matrix_age_seconds", "Since a course's matrix was built.", "course", built)
    checked = {state.course: _age(db, state.checked) for state in states if state.course}
    yield _gauges("matrix_checked_seconds", "Since it was last found to be current.", "course", checked)
    failing = sum(state.error is not None for state in states)
    yield _gauge("courses_failing", "Courses whose last refresh failed.", failing)


def _gauge(name: str, text: str, value: float) -> Metric:
    return GaugeMetricFamily(f"lector_{name}", text, value)


def _gauges(name: str, text: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"lector_{name}", text, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _age(db: Connection, moment: datetime | None) -> float:
    return (now_us(db) - to_us(moment)) / SECOND if moment else 0
