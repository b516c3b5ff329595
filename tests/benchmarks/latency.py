"""From a closing event in Kafka to its statements in Ralph, which is made 100 ms slower, at default settings.

Simulated reading is replayed faster than it happened, in its own order. A reading session has arrived when
the LRS has stored the last statement about it.
"""

import json
import sys
import time
from collections import defaultdict
from contextlib import closing

import numpy as np

from lector.adapters.kafka.producer import Producer
from lector.connector.admin.status import status_of
from lector.connector.offline.simulation import keyed
from lector.scoring.reading.events import CLOSE
from tests.benchmarks.load import EVENTS_A_LEARNER, HABITS, new_campus, real_site, same_model, verdict
from tests.connector.campus import LRS_LATENCY_S
from tests.connector.running import Running
from tests.connector.site import told
from tests.connector.streams import reading_of
from tests.services.broker import Kafka
from tests.services.lrs import Ralph
from tests.services.proxy import FaultProxy

RATE, CAMPUS_RATE, SECONDS, TICKS = 500, 50, 90, 10


def loads():
    """Yield a name, a site, its reading events, the records for them, and the events a second."""
    for pace, days in (("skim", 0.02), ("lecture", 0.1)):
        with real_site() as site:
            # One reading session for each learner, a few hundred of them at a time.
            reading = reading_of(site, learners=RATE * SECONDS // 24, days=days, pace=pace, behaviour=HABITS)
            events = list(reading)
            yield f"One real course, {pace} pace", site, events, keyed(events, "ebook"), RATE
    with new_campus(CAMPUS_RATE * SECONDS // EVENTS_A_LEARNER, days=0.1, behaviour=HABITS) as campus:
        yield "The campus", campus.site, campus.reading, campus.records(campus.reading), CAMPUS_RATE


def send(settings, topic, events, records, rate):
    """Returns when each learner's last closing event was handed to Kafka."""
    closed, step, each, start = {}, rate // TICKS, len(records) // len(events), time.time()
    with closing(Producer(settings)) as producer:
        for first in range(0, len(events), step):
            time.sleep(max(0, start + first / rate - time.time()))
            some = events[first : first + step]
            closed |= {e.learner.split()[-1]: time.time() for e in some if e.operation == CLOSE}
            producer.write(topic, records[each * first : each * (first + step)])
    print(f"{len(events):,} events in {len(records):,} records, sent in {time.time() - start:.0f} s")
    return closed


def measure(name, site, events, records, rate, kafka, lrs):
    def drained():
        time.sleep(1)
        status = status_of(site.store, site.settings)
        return not (status.backlog.days_to_derive or status.backlog.days_to_tell or status.sinks[0].queued)

    def forward(request):
        time.sleep(LRS_LATENCY_S)
        reply = proxy.forward(request)
        stored.append((time.time(), request.body))
        return reply

    with FaultProxy(lrs) as proxy:
        topic, stored, records, proxy.intercept = kafka.new_topic(), [], list(records), forward
        defaults = {
            "statements": {"after_close_s": 5, "longest_wait_s": 900},
            "materials": {"refresh_s": 300},
        }
        with Running(same_model(site, kafka=kafka, topic=topic, lrs=proxy, **defaults)) as service:
            service.wait_for(lambda: status_of(site.store, site.settings).sources)
            closed = send(kafka.settings(topic), topic, events, records, rate)
            time.sleep(5)
            service.wait_for(drained, 600)
    assert told([one for _, body in stored for one in json.loads(body)])[0] == site.to_tell()
    arrived, count = defaultdict(float), 0
    for moment, body in stored:
        for statement in json.loads(body):
            arrived[statement["actor"]["account"]["name"]], count = moment, count + 1
    delays = [arrived[learner] - moment for learner, moment in closed.items() if learner in arrived]
    print(f"{name}: {count / len(events):.2f} statements an event; median delay {np.median(delays):.1f} s")
    slow = np.percentile(delays, 99)
    return verdict(f"99% of {len(delays):,} reading sessions", f"within {slow:.1f} s", "10 s", slow <= 10)


def main():
    with Kafka() as kafka, Ralph() as lrs:
        return all([measure(*load, kafka, lrs) for load in loads()])  # noqa: C419


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
