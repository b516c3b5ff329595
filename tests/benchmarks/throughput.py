"""One worker from Kafka into the store, against a bare kafka-python loop that only calls json.loads."""

import json
import sys
import time
from contextlib import closing
from statistics import fmean, median

from kafka import KafkaConsumer

from lector.adapters.kafka.producer import produce
from lector.connector.cli.main import collect_seldom
from lector.connector.offline.simulation import keyed
from lector.connector.pipeline.derive.stage import derive
from lector.connector.pipeline.statements.stage import build_statements
from lector.connector.service.context import ServiceContext
from lector.connector.service.ingest_tasks import KafkaIngestTask
from lector.connector.service.metrics import Metrics
from lector.connector.store.checkpoints import stored_offsets
from lector.connector.store.course_cache import CourseCache
from tests.benchmarks.load import real_site, verdict
from tests.connector.streams import reading_of
from tests.services.broker import Kafka
from tests.services.postgres import Postgres

ROUNDS = 3


def bare_seconds(kafka, topic, count):
    start, seen = time.perf_counter(), 0
    with closing(
        KafkaConsumer(topic, bootstrap_servers=kafka.servers, auto_offset_reset="earliest")
    ) as consumer:
        for record in consumer:
            json.loads(record.value)
            if (seen := seen + 1) == count:
                break
    return time.perf_counter() - start


def our_seconds(kafka, topic, count, database):
    """For ingest, for the totals, and for making statements; and how many were made."""
    with real_site(database) as site:
        settings = site.settings.model_copy(update={"kafka": kafka.settings(topic, group=site.folder.name)})
        marks = [time.perf_counter()]
        with closing(KafkaIngestTask(ServiceContext(site.store, settings, Metrics(site.store)))) as intake:
            while taken(site) < count:
                intake.step()
            marks.append(time.perf_counter())
        sum(derive(site.store, CourseCache(), settings.statements))
        marks.append(time.perf_counter())
        made = sum(build_statements(site.store, CourseCache(), site.settings.statements, everything=True))
        return marks[1] - marks[0], marks[2] - marks[1], time.perf_counter() - marks[2], made


def taken(site):
    with site.store.read() as db:
        return sum(stored_offsets(db).values())


def measure(name, kafka, topic, count, new_database):
    runs = [
        (bare_seconds(kafka, topic, count), *our_seconds(kafka, topic, count, new_database()))
        for _ in range(ROUNDS)
    ]
    bare, ingest, totals, telling, made = map(median, zip(*runs, strict=True))
    costs = ", ".join(f"{1e6 * seconds / count:.1f}" for seconds in (bare, ingest, totals, telling))
    print(f"{name}: µs per event for the bare loop, ingest, totals, {made / count:.2f} statements: {costs}")
    print(f"{name}, as far as the totals: {bare / (ingest + totals):.2f} of the bare rate")
    return bare / (ingest + totals + telling)


def main():
    collect_seldom()
    with Kafka() as kafka, Postgres(durable=True) as postgres:
        with real_site() as site:
            records = list(keyed(reading_of(site, learners=1000, days=7, sessions_per_day=1.5), "ebook"))
        print(
            f"{len(records):,} simulated statements of {fmean(len(value) for _, value in records):.0f} bytes"
        )
        topic, count = kafka.new_topic(), len(records)
        produce(kafka.settings(topic), topic, records)
        del records
        ratio = measure("SQLite", kafka, topic, count, lambda: None)
        met = verdict(
            "SQLite, ingest and derive", f"{ratio:.2f} of the bare rate", "0.4 or more", ratio >= 0.4
        )
        ratio = measure("PostgreSQL", kafka, topic, count, postgres.new_database)
        print(f"PostgreSQL, ingest and derive: {ratio:.2f} of the bare rate")
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
