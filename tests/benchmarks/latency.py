"""From a closing event in Kafka to its statements in Ralph, at 500 events a second and default settings.

Simulated reading is replayed faster than it happened, in its own order. A sitting has arrived when the LRS
has stored the last statement that tells of it.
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
from lector.scoring.simulation.session import Behaviour
from tests.benchmarks.load import real_site, verdict
from tests.connector.running import Running, settings_of
from tests.connector.site import told
from tests.connector.streams import reading_of
from tests.services.broker import Kafka
from tests.services.lrs import Ralph
from tests.services.proxy import FaultProxy

RATE, SECONDS, TICKS = 500, 90, 10
HABITS = Behaviour(unclosed=False, two_decks=False, idle_breaks=False, midnight=False)


def events_of(site, pace):
    """One sitting for each learner, a few hundred of them at a time."""
    reading = reading_of(
        site,
        learners=RATE * SECONDS // 24,
        days=0.1 if pace == "lecture" else 0.02,
        pace=pace,
        behaviour=HABITS,
    )
    return list(reading)


def send(settings, topic, events):
    """Returns when each learner's closing event was handed to Kafka."""
    records, closed, step, start = list(keyed(events, "ebook")), {}, RATE // TICKS, time.time()
    with closing(Producer(settings)) as producer:
        for first in range(0, len(records), step):
            time.sleep(max(0, start + first / RATE - time.time()))
            closed |= {
                e.learner.split()[-1]: time.time()
                for e in events[first : first + step]
                if e.operation == CLOSE
            }
            producer.write(topic, records[first : first + step])
    print(f"{len(events):,} events at {len(events) / (time.time() - start):.0f} a second")
    return closed


def measure(kafka, lrs, pace):
    def drained():
        time.sleep(1)
        status = status_of(site.store, site.settings)
        return not (status.backlog.days_to_derive or status.backlog.days_to_tell or status.sinks[0].queued)

    def forward(request):
        reply = proxy.forward(request)
        stored.append((time.time(), request.body))
        return reply

    with real_site() as site, FaultProxy(lrs) as proxy:
        topic, stored, events, proxy.intercept = kafka.new_topic(), [], events_of(site, pace), forward
        defaults = {
            "statements": {"after_close_s": 5, "longest_wait_s": 900},
            "materials": {"refresh_s": 300},
        }
        same = {"cache_dir": site.settings.cache_dir, "model": {"method": "lector"}}
        with Running(settings_of(site, kafka=kafka, topic=topic, lrs=proxy, **defaults, **same)) as service:
            service.wait_for(lambda: status_of(site.store, site.settings).sources)
            closed = send(kafka.settings(topic), topic, events)
            time.sleep(5)
            service.wait_for(drained, 600)
        assert told([one for _, body in stored for one in json.loads(body)])[0] == site.to_tell()
    arrived, count = defaultdict(float), 0
    for moment, body in stored:
        for statement in json.loads(body):
            arrived[statement["actor"]["account"]["name"]], count = moment, count + 1
    delays = [arrived[name] - moment for name, moment in closed.items() if name in arrived]
    print(
        f"{pace} pace: {count / len(events):.2f} statements an event; median delay {np.median(delays):.1f} s"
    )
    slow = np.percentile(delays, 99)
    return verdict(f"99% of {len(delays):,} closed sittings", f"within {slow:.1f} s", "10 s", slow <= 10)


def main():
    with Kafka() as kafka, Ralph() as lrs:
        return all([measure(kafka, lrs, pace) for pace in ("skim", "lecture")])  # noqa: C419


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
