"""One worker lags, or seems to because a Kafka transaction is open."""

from contextlib import closing

import pytest
from kafka import KafkaProducer

from lector.connector.pipeline.derive import stage
from lector.connector.pipeline.ingest.stage import ingest
from lector.connector.service import tasks
from lector.connector.service.context import ServiceContext
from lector.connector.service.metrics import Metrics
from lector.connector.service.pace import Pace
from lector.connector.store.checkpoints import Checkpoint, in_backlog
from lector.scoring.reading.events import DAY, SECOND
from tests.connector.campus import START, gauge
from tests.connector.running import Running, settings_of
from tests.connector.site import at


def derive_task(site):
    return tasks.DeriveTask(ServiceContext(site.store, site.settings, Metrics(site.store)))


@pytest.mark.parametrize("longest_wait_s", [20, 900])
@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_statements_are_built_within_the_longest_wait_while_a_worker_lags(campus, longest_wait_s):
    site, start_us = campus.site, at(START) + 3 * DAY
    site.configure(statements={"longest_wait_s": longest_wait_s})
    site.store.clock = lambda: start_us
    task, never_closed = derive_task(site), campus.session("ann", 1, START)[:-1]
    for tenth in range(11):
        site.store.clock = lambda tenth=tenth: start_us + tenth * longest_wait_s * SECOND // 10
        ingest(site.store, [] if tenth else never_closed, Checkpoint("kafka", worker="slow", lag=5000))
        assert not site.statements()
        task.step()
        assert tenth or not campus.slide_times(), "a backlog still puts deriving off"
    assert len(site.statements()) == 3


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_long_pass_of_derive_lets_statements_out_as_it_goes(campus, monkeypatch):
    monkeypatch.setattr(tasks, "_TURN_S", -1)
    monkeypatch.setattr(stage, "_DAYS_PER_TRANSACTION", 2)
    site = campus.site
    site.configure(statements={"longest_wait_s": 0})
    site.runner.ingest(campus.reading)
    task = derive_task(site)
    while not site.statements():
        assert task.step() == 0
    assert gauge(site, "lector_dirty_days")
    while task.step() == 0:
        pass
    assert campus.slide_times() == campus.truth


@pytest.mark.parametrize("workers", [1, 3, 4, 8])
def test_workers_take_turns_and_leave_none_out(sqlite_site, workers):
    store, names = sqlite_site.store, [f"host:{number}" for number in range(workers)]
    store.clock = lambda: at(START) + SECOND // 10
    for name in names:
        ingest(store, [], Checkpoint("kafka", worker=f"{name}:kafka"))
    pauses = {round(Pace(store, name).pause(0.5), 3) for name in names}
    assert sorted(pauses) == [0.4, 0.9, 1.4, 1.9][:workers]
    assert Pace(store, "derives-only:1").pause(0.5) == pytest.approx(0.4, abs=0.001)


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_an_open_kafka_transaction_holds_up_only_its_own_partition(campus, kafka):
    site, topic = campus.site, kafka.new_topic(partitions=2)
    options = {"bootstrap_servers": kafka.servers, "linger_ms": 50}
    with (
        closing(KafkaProducer(**options, transactional_id=topic, transaction_timeout_ms=600_000)) as slow,
        closing(KafkaProducer(**options)) as usual,
    ):
        slow.init_transactions()
        slow.begin_transaction()
        for _ in range(6000):
            slow.send(topic, b"{}", partition=0)
        slow.flush()
        for key, value in campus.records(campus.reading, others=0):
            usual.send(topic, value, key, partition=1)
        usual.flush()
        config = settings_of(site, kafka=kafka, topic=topic, statements={"longest_wait_s": 2})
        with Running(config, "--stages", "ingest,derive") as service:
            service.wait_for(lambda: site.statements() and campus.slide_times() == campus.truth, 60)
            with site.store.read() as db:
                assert in_backlog(db)
        slow.abort_transaction()
