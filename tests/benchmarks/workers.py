"""The CPU time of a live event on the campus, with one worker and four. `workers [SECONDS [COURSES]]`.

The one and the four run at the same time, so that other work on the machine affects both alike. They read one
topic into two copies of a PostgreSQL store, with the default waits, and their statements are accepted after
100 ms. Other learners' reading warms their caches first.
"""

import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

from lector.adapters.kafka.producer import Producer
from lector.connector.config.settings import StatementSettings
from lector.connector.store.checkpoints import living_workers, stored_offsets
from lector.connector.store.queries.status import backlog, sink_states
from tests.benchmarks.forked import Forked, cpu_seconds
from tests.benchmarks.load import COURSES, EVENTS_A_LEARNER, HABITS, new_campus, verdict
from tests.connector.campus import LRS_LATENCY_S
from tests.connector.running import settings_of
from tests.connector.site import Site
from tests.services.broker import Kafka
from tests.services.postgres import Postgres
from tests.services.proxy import FaultProxy, Reply
from tests.services.server import wait_for

LOADS = {"Reading alone": (170, 0), "With 95% other statements": (50, 19)}
"""Reading events a second, and other statements for each of them."""
TICKS, PARTITIONS, MOST = 20, 12, 1.3
NO_LRS = SimpleNamespace(port=0, path="/xAPI", username="lector", password="secret")
"""The proxy answers every request itself, so that no LRS competes for the processor."""
SESSIONS = (
    "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'worker'"
)


class Group:
    """Workers with a store and a consumer group of their own."""

    def __init__(self, stack, size, database, **services):
        self.site = stack.enter_context(
            Site(Path(stack.enter_context(tempfile.TemporaryDirectory())), database)
        )
        config = settings_of(
            self.site,
            **services,
            db=f"{database}?application_name=worker",
            kafka_more={"session_timeout_s": 45, "group": self.site.folder.name},
            statements=StatementSettings().model_dump(include={"after_close_s", "longest_wait_s"}),
        )
        stages = ("--stages", "ingest,derive,publish")
        self.workers = [stack.enter_context(Forked(config, *stages)) for _ in range(size)]

    def has_finished(self, records):
        time.sleep(0.5)
        with self.site.store.read() as db:
            if len(living_workers(db)) < len(self.workers):
                return False
            work, taken = backlog(db), sum(stored_offsets(db).values())
            return taken == records and not (
                work.days_to_derive or work.days_to_tell or sink_states(db)[0].queued
            )

    def spent(self):
        """The CPU seconds of the workers, and of their sessions in PostgreSQL."""
        with self.site.store.read() as db:
            sessions = db.exec_driver_sql(SESSIONS).scalars().all()
        return sum(cpu_seconds(one.process.pid) for one in self.workers), sum(map(cpu_seconds, sessions))


def accept_slowly(_):
    time.sleep(LRS_LATENCY_S)
    return Reply(204)


def all_at_once(events):
    """Let everybody begin together. As in real time, a batch then seldom has two events of one learner."""
    begun = {event.learner: event.time_us for event in reversed(events)}
    return sorted(events, key=lambda event: event.time_us - begun[event.learner])


def send(producer, topic, records, per_second):
    start, step = time.monotonic(), per_second // TICKS
    for first in range(0, len(records), step):
        time.sleep(max(0, start + first / per_second - time.monotonic()))
        producer.write(topic, records[first : first + step])


def measure(name, campus, groups, producer, topic):
    (rate, others), reading = LOADS[name], all_at_once(campus.reading)
    early, sent, spent = set(list(campus.enrolments)[::3]), 0, []
    for warming in (True, False):
        events = [event for event in reading if (event.learner in early) == warming]
        records = list(campus.records(events, others))
        send(producer, topic, records, rate * (1 + others))
        sent += len(records)
        wait_for(lambda sent=sent: all(group.has_finished(sent) for group in groups), 300)
        spent.append([group.spent() for group in groups])
    print(f"{name}: {len(events):,} reading events, {rate} a second")
    costs = []
    for group, before, after in zip(groups, *spent, strict=True):
        ours, its = (1e6 * (now - then) / len(events) for now, then in zip(after, before, strict=True))
        print(f"  {len(group.workers)} running: {ours:.0f} µs for each, and {its:.0f} µs in PostgreSQL")
        costs.append(ours)
        campus.site = group.site
        assert campus.slide_times() == campus.truth
    ratio = costs[1] / costs[0]
    return verdict(f"{name}, four workers against one", f"{ratio:.2f}", f"{MOST} at most", ratio <= MOST)


def main(seconds=120, courses=COURSES):
    met = []
    with Kafka() as kafka, Postgres(durable=True) as postgres, FaultProxy(NO_LRS) as lrs:
        lrs.intercept = accept_slowly
        for name, (rate, _) in LOADS.items():
            learners, first = 3 * rate * seconds // (2 * EVENTS_A_LEARNER), postgres.new_database()
            with new_campus(learners, first, courses, days=0.5, behaviour=HABITS) as campus:
                topic = kafka.new_topic(PARTITIONS)
            with ExitStack() as stack:
                groups = [
                    Group(stack, size, postgres.new_database(like=first), kafka=kafka, topic=topic, lrs=lrs)
                    for size in (1, 4)
                ]
                for group in groups:
                    wait_for(lambda group=group: group.has_finished(0), 300)
                producer = stack.enter_context(closing(Producer(kafka.settings(topic))))
                met.append(measure(name, campus, groups, producer, topic))
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
