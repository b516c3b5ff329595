"""How many statements a real course gives, what they take on disk, and how fast they reach a slow LRS."""

import sys
import time
from collections import Counter, defaultdict
from itertools import product
from statistics import median
from types import SimpleNamespace

from lector.adapters.lrs.settings import LrsSinkSettings
from lector.adapters.lrs.sink import LrsSink
from lector.connector.admin.retry import retire_sink
from lector.connector.config.settings import StatementSettings
from lector.connector.pipeline.publish import publish
from lector.connector.pipeline.refresh.course_sources import CourseSources
from lector.connector.pipeline.restate import restate
from lector.connector.store.outbox import register_sinks
from lector.scoring.reading.events import CLOSE, SECOND
from tests.benchmarks.load import copy_of, real_site, verdict
from tests.connector.campus import LRS_LATENCY_S
from tests.connector.site import VOIDED, told
from tests.connector.streams import reading_of
from tests.services.postgres import Postgres
from tests.services.proxy import FaultProxy, Reply

MOST_AN_EVENT = {"topic": 0.8, "unit": 0.25}
_SIZES = {
    "sqlite": "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) GROUP BY 1",
    "postgresql": "SELECT relname, pg_total_relation_size(oid) FROM pg_class WHERE relkind = 'r'",
}


def as_the_service(site, events, longest_wait_s=StatementSettings().longest_wait_s):
    """Builds a learner's statements at each closing and after the longest wait. Returns how many."""
    rounds, numbers, since_us = defaultdict(list), Counter(), {}
    for event in events:
        rounds[numbers[event.learner]].append(event)
        waited_us = event.time_us - since_us.setdefault(event.learner, event.time_us)
        if event.operation == CLOSE or waited_us >= longest_wait_s * SECOND:
            numbers[event.learner] += 1
            del since_us[event.learner]
    return sum(site.runner.ingest(some).reading and site.derive() for some in rounds.values())


def disk(site, name, made):
    with site.store.read() as db:
        sizes = dict(db.exec_driver_sql(_SIZES[db.dialect.name]).all())
    each = sum(size for table, size in sizes.items() if table.startswith("statement")) / made
    figure = f"{each:.0f} bytes a statement, and {sizes['series'] / made:.0f} more for its series"
    return verdict(name, figure, "300 at most", each <= 300)


def delivery(site):
    """The LRS is a stand-in that stores nothing, so that it takes no CPU from the sender."""

    def rate(at_once):
        sink = LrsSink(LrsSinkSettings(url=lrs.url), at_once)
        register_sinks(site.store, [sink.name])
        start = time.perf_counter()
        sent = sum(len(one.batch) for one in publish(site.store, sink))
        seconds = time.perf_counter() - start
        sink.close()
        lrs.requests.clear()
        retire_sink(site.store, site.settings, sink.name)
        return sent / seconds

    with FaultProxy(SimpleNamespace(port=0, path="/xapi", username="", password="")) as lrs:
        lrs.intercept = lambda _: time.sleep(LRS_LATENCY_S) or Reply(200, b"[]")
        runs = [(rate(1), rate(LrsSinkSettings().concurrent_requests)) for _ in range(3)]
    ratio, fastest = median(many / one for one, many in runs), median(many for _, many in runs)
    figure = f"{fastest:,.0f} a second, {ratio:.1f} times the rate of one request at a time"
    return verdict("Delivery", figure, "3 times", ratio >= 3)


def hide_and_undo(site):
    """Hides the most read topic for the past, and shows it again."""
    first, by_topic, costs = site.to_tell(), Counter(), []
    for key, seconds in first.items():
        by_topic[key[1]] += seconds
    sent = site.statements()
    for toml in (f'[topics]\nhide = ["{by_topic.most_common(1)[0][0]}"]', ""):
        site.describe(toml)
        site.runner.refresh(CourseSources(site.settings).discover()[0])
        restate(site.store, 1)
        site.derive()
        before, sent = len(sent), site.statements()
        assert told(sent) == (site.to_tell(),) * 2
        voids = sum(one["verb"]["id"] == VOIDED for one in sent[before:])
        step = "Hiding" if toml else "Undoing"
        print(f"{step}, after {before:,} statements: {len(sent) - before:,} more, {voids:,} of them voids")
        costs.append(len(sent) - before)
    ratio = costs[1] / costs[0]
    return verdict("Undoing", f"{ratio:.2f} times the change's statements", "2 at most", ratio <= 2)


def main():
    met = []
    with Postgres() as postgres, real_site() as site:
        events = list(reading_of(site, learners=200, days=7, sessions_per_day=1.5))
        for server, (level, most) in product((postgres, None), MOST_AN_EVENT.items()):
            with copy_of(site, server, level) as copy:
                made = as_the_service(copy, events)
                met.append(disk(copy, f"{'PostgreSQL' if server else 'SQLite'}, by {level}", made))
            if not server:
                figure = f"{made / len(events):.2f} statements an event, for {len(events):,} events"
                met.append(verdict(f"By {level}", figure, f"{most} at most", made <= most * len(events)))
        with copy_of(site, None, "topic") as copy:
            made = as_the_service(copy, events, longest_wait_s=3600)
            print(f"By topic, with a longest wait of an hour: {made / len(events):.2f} statements an event")
        as_the_service(site, events)
        return all([*met, delivery(site), hide_and_undo(site)])


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
