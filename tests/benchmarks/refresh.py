"""A refresh of 2,000 unchanged courses, against building one course's matrix with the model loaded."""

import sys
import tempfile
import time
from pathlib import Path

from lector.connector.config.loader import load_settings
from lector.connector.offline.course_folder import CourseFolders
from lector.connector.pipeline.refresh.build_matrix import build_matrix
from lector.connector.pipeline.refresh.course_sources import CourseSources
from lector.connector.pipeline.refresh.stage import Refresher
from lector.connector.pipeline.refresh.update import Updater
from lector.scoring.progress import silent
from lector.scoring.slides import Deck, Slide
from lector.scoring.topics.options import ModelOptions
from tests.benchmarks.load import verdict
from tests.conftest import SHARED
from tests.connector.site import Site

COURSES, DECKS = 2000, 15


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def unchanged_seconds(site):
    for course in range(COURSES):
        for deck in range(DECKS):
            site.deck(f"{deck}.md", ["Recursion"], course=f"course-{course}")
        site.describe("first_day = 2024-04-08\n", course=f"course-{course}")
    sources = CourseSources(site.settings)
    refresher = Refresher(Updater(site.store, site.settings, site.model, silent, live=True))

    def refresh():
        assert len(list(refresher.refresh(sources.discover()[0], forced=True))) >= COURSES

    refresh()
    seconds = min(cpu_seconds(refresh) for _ in range(3))
    assert site.builds == COURSES
    return seconds


def main(folder):
    with Site(folder, str(folder / "lector.db")) as site:
        unchanged = unchanged_seconds(site)
    decks = CourseFolders(load_settings()).read(SHARED / "courses/en-ai/materials")[1]
    build_matrix([Deck("warm", (Slide("Warm start", "A loaded model"),))], ModelOptions())
    one = cpu_seconds(lambda: build_matrix(decks, ModelOptions()))
    figure = f"{unchanged:.2f} s of CPU, {unchanged / one:.2f} of one matrix"
    return verdict(f"{COURSES:,} unchanged courses of {DECKS} decks", figure, "under 1", unchanged < one)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else 1)
