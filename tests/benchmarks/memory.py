"""The peak memory of `lector process` and `lector run`, without their child processes, on large input."""

import re
import subprocess
import sys
import time
from pathlib import Path

from lector.adapters.kafka.producer import produce
from lector.connector.admin.status import status_of
from lector.connector.offline.simulation import write_reading
from tests.benchmarks.load import new_campus, real_site, same_model, verdict
from tests.connector.running import LECTOR, Running
from tests.connector.streams import reading_of
from tests.services.broker import Kafka

MOST_MB = 400


def peak_mb(pid):
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0


def of_process(events):
    with real_site() as site:
        call = [
            LECTOR,
            "process",
            site.courses / "c",
            events,
            "--config",
            same_model(site),
            "--out",
            site.folder / "out",
        ]
        with subprocess.Popen(call) as process:
            peak = 0
            while process.poll() is None:
                peak = max(peak, peak_mb(process.pid))
                time.sleep(0.05)
        assert process.returncode == 0
    return peak


def of_service(events):
    with real_site() as site, events.open("rb") as lines:
        return of_run(site, ((None, line) for line in lines))


def of_campus():
    with new_campus(10_000, days=0.5) as campus:
        peak = of_run(campus.site, campus.records(campus.reading), materials={"refresh_s": 300})
        assert campus.slide_times() == campus.truth
        return f"lector run, the campus with {len(campus.reading):,} reading events", peak


def of_run(site, records, **more):
    def drained():
        time.sleep(2)
        status = status_of(site.store, site.settings)
        work = (status.lag, status.backlog.days_to_derive, status.backlog.days_to_tell)
        return status.sinks and not any(work) and not status.sinks[0].queued

    with Kafka() as kafka:
        topic = kafka.new_topic(12)
        produce(kafka.settings(topic), topic, records)
        config = same_model(site, kafka=kafka, topic=topic, statements={"file": site.folder / "out"}, **more)
        site.configure(kafka=kafka.settings(topic), cache_dir=site.settings.cache_dir)
        with Running(config) as service:
            service.wait_for(drained, 3600)
            return peak_mb(service.process.pid)


def peaks():
    for learners in (2_000, 20_000):
        with real_site() as site:
            events = site.folder / "events.jsonl"
            write_reading(reading_of(site, learners=learners, days=2), events, "ebook", "UTC")
            for name, measure in (("process", of_process), ("run", of_service)):
                yield f"lector {name}, {events.stat().st_size / 1e6:,.0f} MB of statements", measure(events)
    yield of_campus()


def main():
    met = [verdict(name, f"{peak:.0f} MB", f"under {MOST_MB}", peak < MOST_MB) for name, peak in peaks()]
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
