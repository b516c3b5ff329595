"""Counts the calls to Moodle in a simulated day of unchanged courses, a quarter of which are being read."""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.benchmarks.load import verdict
from tests.conftest import SHARED
from tests.connector.moodle_service import MoodleService, simulate_day, unchanged_courses
from tests.connector.site import Site
from tests.services.moodle import serve_moodle

COURSES = 400
MOST_CALLS = 23_000


def main(folder):
    with serve_moodle(SHARED / "moodle-replies") as moodle, Site(folder, str(folder / "lector.db")) as site:
        courses = unchanged_courses(moodle, COURSES)
        with closing(MoodleService(site, moodle, courses=courses)) as service:
            calls = simulate_day(service, courses)
    what = f"A day of {COURSES} unchanged Moodle courses"
    return verdict(what, f"{calls:,} calls", f"under {MOST_CALLS:,}", calls < MOST_CALLS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else 1)
