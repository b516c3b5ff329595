"""Slide times from a DataFrame of a million events, against OpenLA's convert_into_page_wise."""

import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import pandas as pd

from lector.connector.library import slide_times
from lector.connector.offline.simulation import write_reading
from lector.scoring.simulation.semester import simulate
from lector.scoring.simulation.session import Behaviour
from tests.benchmarks.load import verdict
from tests.connector.site import at
from tests.services.openla import page_wise

EVENTS = 1_000_000


def main(log):
    habits = Behaviour(idle_breaks=False, unclosed=False, two_decks=False, fractions=False)
    decks = [(f"deck-{number}", 40) for number in range(15)]
    reading = simulate(decks, learners=1000, seed=1, start_us=at("2024-04-08"), days=60, behaviour=habits)
    write_reading(islice(reading, EVENTS), log, "bookroll-csv", "UTC")
    frame, ours = pd.read_csv(log), []
    assert len(frame) == EVENTS
    for _ in range(3):
        start = time.process_time()
        found = slide_times(frame)
        ours.append(time.process_time() - start)
    expected, theirs = page_wise(log)
    equal = sum(expected.get(row[:3]) == row[3] for row in found.itertuples(index=False)) / len(found)
    print(
        f"Ours {min(ours):.2f} s, OpenLA {theirs:.1f} s of CPU; {equal:.2%} of our page times equal its own"
    )
    return verdict(
        "Slide times", f"{theirs / min(ours):.0f} times as fast", "50 or more", theirs >= 50 * min(ours)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(folder, "log.csv")) else 1)
