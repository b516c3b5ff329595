"""Several batches go to a real LRS at once, and courses take turns."""

import json
import threading
from collections import Counter, defaultdict
from random import Random

import pytest

from lector.adapters.lrs.sink import LrsSink
from lector.adapters.sinks.base import SinkUnavailable
from lector.connector.pipeline.publish import publish
from lector.connector.store import bulk, delivery_order
from lector.connector.store.outbox import NewDelivery, register_sinks
from lector.connector.store.schema.outbox import deliveries
from tests.connector.campus import course_id
from tests.connector.site import EXTENSION
from tests.services.proxy import FaultProxy, Reply


@pytest.fixture
def lrs_proxy(campus, learning_locker):
    learning_locker.clear()
    register_sinks(campus.site.store, ["lrs"])
    with FaultProxy(learning_locker) as proxy:
        yield proxy


def read(campus, course, names, hour=9):
    start = f"2024-04-08T{hour:02}:00"
    campus.site.runner.ingest(event for name in names for event in campus.session(name, course, start))
    return campus.site.derive()


def test_batches_go_at_once_and_a_series_keeps_its_order(campus, lrs_proxy, learning_locker):
    built = sum(read(campus, 1, "abcdefgh", hour) for hour in (9, 10, 11))
    together, arrivals = threading.Barrier(4, timeout=60), []

    def wait_for_the_others(request):
        arrivals.append(json.loads(request.body))
        if len(arrivals) <= 4:
            together.wait()

    lrs_proxy.intercept = wait_for_the_others
    assert campus.site.runner.publish(LrsSink(lrs_proxy.settings(batch_size=8), 4)) == built == 72
    learners = Counter(name for batch in arrivals[:4] for name in {str(one["actor"]) for one in batch})
    assert set(learners.values()) == {1}
    revisions = defaultdict(list)
    for one in (one for batch in arrivals for one in batch):
        series = (str(one["actor"]), one["object"]["id"])
        revisions[series].append(one["context"]["extensions"][f"{EXTENSION}revision"])
    assert list(revisions.values()) == [[1, 2, 3]] * 24
    assert len(learning_locker.statements()) == built


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_long_queue_of_one_course_does_not_delay_another(campus, lrs_proxy, learning_locker):
    assert (read(campus, 1, [f"many{number}" for number in range(40)]), read(campus, 2, ["late"])) == (120, 3)
    next(publish(campus.site.store, LrsSink(lrs_proxy.settings(batch_size=10))))
    held = [one["context"]["contextActivities"]["parent"][0]["id"] for one in learning_locker.statements()]
    assert Counter(held) == {course_id(1): 7, course_id(2): 3}


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_batches_that_arrived_are_not_sent_again_when_another_fails(campus, lrs_proxy, learning_locker):
    built, sink = read(campus, 1, "abcd"), LrsSink(lrs_proxy.settings(batch_size=3), 4)
    lrs_proxy.intercept = lambda request: Reply(429) if b'"name":"c"' in request.body else None
    with pytest.raises(SinkUnavailable, match="429"):
        campus.site.runner.publish(sink)
    lrs_proxy.heal()
    assert campus.site.runner.publish(sink) == 3
    assert len(learning_locker.statements()) == built


def test_courses_share_any_limit_equally_and_each_gives_its_oldest(site):
    random = Random(1)
    for sink in map(str, range(20)):
        courses = [int(random.paretovariate(0.7)) for _ in range(60)]
        with site.store.write() as db:
            bulk.insert(db, deliveries, [NewDelivery(sink, *row) for row in enumerate(courses)])
            chosen = delivery_order.in_turn(db, sink, limit := random.randint(1, 70))
        assert len(set(chosen)) == min(limit, 60)
        taken = Counter(courses[number] for number in chosen)
        for course in set(courses):
            queue = [number for number, its in enumerate(courses) if its == course]
            assert [number for number in chosen if number in queue] == queue[: taken[course]]
            assert taken[course] >= min(len(queue), max(taken.values()) - 1)
