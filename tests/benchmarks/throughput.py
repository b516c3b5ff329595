"""One worker from Kafka into the store, against a bare kafka-python loop that only calls json.loads."""

import json
import os
import sys
import time
from collections import defaultdict
from contextlib import closing, suppress
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
from kafka import KafkaConsumer

from lector.adapters.kafka.producer import produce
from lector.connector.cli.main import collect_seldom
from lector.connector.offline.simulation import keyed
from lector.connector.service.context import ServiceContext
from lector.connector.service.ingest_tasks import KafkaIngestTask
from lector.connector.service.metrics import Metrics
from lector.connector.store.checkpoints import stored_offsets
from tests.benchmarks.load import copy_of, new_campus, real_site, verdict
from tests.connector.streams import reading_of
from tests.services.broker import Kafka
from tests.services.postgres import Postgres
from tests.services.server import children

ROUNDS = 3
TARGETS = {("SQLite", "unit"): 0.45, ("SQLite", "topic"): 0.35, ("PostgreSQL", "unit"): 0.3}


def clocks(postgres):
    """The time, and the CPU time of this process and of the database's server."""
    ticks = 0
    for pid in (postgres.pid, *children(postgres.pid)):
        with suppress(OSError):  # Once a process has ended, its parent has its time.
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return np.array([time.perf_counter(), time.process_time() + ticks / os.sysconf("SC_CLK_TCK")])


def bare_seconds(kafka, topic, count):
    start, seen = np.array([time.perf_counter(), time.process_time()]), 0
    with closing(
        KafkaConsumer(topic, bootstrap_servers=kafka.servers, auto_offset_reset="earliest")
    ) as consumer:
        for record in consumer:
            json.loads(record.value)
            if (seen := seen + 1) == count:
                break
    return [time.perf_counter(), time.process_time()] - start


def our_seconds(site, kafka, topic, count, postgres):
    """Both clocks' seconds for ingest, for the totals, and for building statements."""
    settings = site.settings.model_copy(update={"kafka": kafka.settings(topic, group=site.folder.name)})
    marks = [clocks(postgres)]
    with closing(KafkaIngestTask(ServiceContext(site.store, settings, Metrics(site.store)))) as intake:
        while taken(site) < count:
            intake.step()
        marks.append(clocks(postgres))
    site.runner.derive()
    marks.append(clocks(postgres))
    assert site.runner.build_statements()
    return np.diff([*marks, clocks(postgres)], axis=0)


def taken(site):
    with site.store.read() as db:
        return sum(stored_offsets(db).values())


def loads():
    """Yield a name, a site with nothing read yet, and Kafka's records."""
    with real_site() as site:
        reading = reading_of(site, learners=300, days=7, sessions_per_day=1.5)
        yield "One real course", site, keyed(reading, "ebook")
    with new_campus(10_000, days=0.5) as campus:
        yield "The campus, reading alone", campus.site, campus.records(campus.reading, others=0)
        some = set(list(campus.enrolments)[::20])
        yield "The campus", campus.site, campus.records([e for e in campus.reading if e.learner in some])


def measure(load, empty, records, kafka, postgres):
    topic, records = kafka.new_topic(), list(records)
    count, size = len(records), fmean(len(value) for _, value in records)
    print(f"{load}: {count:,} simulated statements of {size:.0f} bytes")
    produce(kafka.settings(topic), topic, records)
    del records
    runs = defaultdict(list)
    for _, (database, level) in product(range(ROUNDS), TARGETS):
        with copy_of(empty, postgres if database == "PostgreSQL" else None, level) as site:
            bare = bare_seconds(kafka, topic, count)
            runs[database, level].append([bare, *our_seconds(site, kafka, topic, count, postgres)])
    met = []
    for (database, level), target in TARGETS.items():
        name, seconds = f"  {database}, by {level}", np.array(runs[database, level])
        costs = ", ".join(f"{1e6 * cpu / count:.1f}" for _, cpu in np.median(seconds, axis=0))
        print(f"{name}: µs of CPU a record for the bare loop, ingest, totals and statements: {costs}")
        elapsed, cpu = np.median(seconds[:, 0] / seconds[:, 1:].sum(axis=1), axis=0)
        figure = f"{elapsed:.2f} of the bare rate, and {cpu:.2f} by CPU time"
        met.append(verdict(name, figure, f"{target} or more", elapsed >= target))
    return met


def main():
    collect_seldom()
    with Kafka() as kafka, Postgres(durable=True) as postgres:
        verdicts = [measure(*load, kafka, postgres) for load in loads()]
    return all(map(all, verdicts))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
