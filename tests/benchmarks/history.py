"""What a new event costs with ten times the stored history, and what the store takes on disk."""

import sys
import time
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from lector.connector.pipeline.ingest.stage import ingest
from lector.connector.store.checkpoints import BACKLOG, Checkpoint
from tests.benchmarks.load import real_site, verdict
from tests.connector.campus import Campus
from tests.connector.site import Site
from tests.connector.streams import reading_of

LEARNERS, DAYS, ROUNDS = 1000, 6, 7
FIRST = date(2024, 4, 8)


def days_of(site, day, days):
    return reading_of(site, start=f"{FIRST + timedelta(day)}", days=days, learners=LEARNERS)


def costs(site, events):
    """CPU microseconds an event, for ingest in the smallest batches of a backlog, and for derive."""
    start, waiting = time.process_time(), iter(events)
    while batch := list(islice(waiting, BACKLOG)):
        ingest(site.store, batch, Checkpoint("bench"))
    middle = time.process_time()
    site.derive()
    return [1e6 * seconds / len(events) for seconds in (middle - start, time.process_time() - middle)]


def fill(site, days):
    events = site.runner.ingest(days_of(site, 10 * DAYS - days, days)).reading
    site.derive()
    with site.store.read() as db:
        query = "SELECT sum(pgsize) FROM dbstat WHERE name NOT LIKE 'statement%' AND name != 'series'"
        size = db.exec_driver_sql(query).scalar()
    print(f"{events:,} events: {size / events:.0f} bytes each with their totals")


def other_statements():
    with TemporaryDirectory() as folder, Site(Path(folder), f"{folder}/lector.db") as site:
        campus = Campus(site, learners=100)
        count = site.runner.ingest(campus.parsed(campus.reading)).other
        with site.store.read() as db:
            size = db.exec_driver_sql("SELECT sum(pgsize) FROM dbstat WHERE name LIKE 'actions%'").scalar()
    print(f"{count:,} statements that are not about reading: {size / count:.0f} bytes each")


def main():
    other_statements()
    with real_site() as short, real_site() as long:
        fill(short, DAYS)
        fill(long, 10 * DAYS)
        days = (list(days_of(short, 10 * DAYS + day, 1)) for day in range(ROUNDS))
        runs = [(*costs(short, events), *costs(long, events)) for events in days]
    met = []
    for place, (name, most) in enumerate((("Ingest", 2), ("Derive", 1.3))):
        ratio = median(run[2 + place] / run[place] for run in runs)
        figure = f"{ratio:.2f} times the {median(run[place] for run in runs):.1f} µs an event"
        met.append(verdict(f"{name} with ten times the history", figure, f"{most} at most", ratio <= most))
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
