"""The heat map for 1,000 learners against 100, and every page beside ten times as much other history."""

import sys
import time

from fastapi.testclient import TestClient

from lector.connector.access.links import make_link
from lector.connector.config.logging import start_logging
from lector.connector.web.app import build_site
from tests.benchmarks.load import real_site, verdict
from tests.conftest import SHARED
from tests.connector.site import HOME
from tests.connector.streams import copy_course, reading_of

PAGES = ("", "contact", "skipped", "slides", "prerequisites", "topics", "students/1")


def visit(site, learners, others=0):
    """A teacher's browser on a course with two weeks of reading, beside a course of other learners."""
    if others:
        copy_course(site, SHARED / "courses/en-ai/materials", "other")
        site.refresh()
    site.runner.ingest(reading_of(site, learners=learners, days=14, sessions_per_day=0.5))
    if others:
        names = [f"account {HOME} other{number}" for number in range(others)]
        site.runner.ingest(reading_of(site, course="other", learners=names, days=14, sessions_per_day=0.5))
    site.derive()
    browser = TestClient(build_site(site.store, site.settings))
    browser.base_url = browser.get(
        make_link(site.store, site.settings, "c", None, 1, print).partition("8000")[2]
    ).url
    return browser


def seconds(browser, page):
    start = time.process_time()
    browser.get(page).raise_for_status()
    return time.process_time() - start


def main():
    start_logging("warning")
    with real_site() as one, real_site() as two, real_site() as three:
        browsers = (visit(one, 100), visit(two, 1000), visit(three, 100, others=1000))
        best = {}
        for page in PAGES:
            rounds = [
                [seconds(b, page) if page == "" or n != 1 else 0 for n, b in enumerate(browsers)]
                for _ in range(9)
            ]
            best[page] = [min(column) for column in zip(*rounds, strict=True)]
    small, large, _ = best[""]
    figure = f"{1000 * large:.0f} ms, {large / small:.1f} times that of 100"
    met = verdict("The heat map of 1,000 learners", figure, "12 at most", large <= 12 * small)
    slowest = max(crowded / alone for alone, _, crowded in best.values())
    figure = f"{slowest:.2f} times as long at most"
    return verdict("Pages beside ten times the history", figure, "1.2 at most", slowest <= 1.2) and met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
