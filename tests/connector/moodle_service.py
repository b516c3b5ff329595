"""The service's refresh and confirmation of a Moodle site, run by hand on a clock that the test moves."""

from contextlib import suppress

from lector.connector.access.decks import open_decks
from lector.connector.access.sessions import User
from lector.connector.access.signed_tokens import Session
from lector.connector.pipeline.refresh.stage import Refresher
from lector.connector.pipeline.refresh.update import Updater
from lector.connector.service.context import ServiceContext
from lector.connector.service.metrics import Metrics
from lector.connector.service.refresh_job import RefreshJob
from lector.connector.store.confirmations import confirmed_course, save_wanted
from lector.connector.store.queries.courses import all_courses
from lector.scoring.errors import LectorError
from lector.scoring.progress import silent
from lector.scoring.reading.events import SECOND
from tests.connector.site import at

START = at("2026-12-27T00:00")


class MoodleService:
    """One worker. `during_model` is called whenever a matrix is built."""

    def __init__(self, site, moodle, **given):
        self.site, self.moodle, self.store = site, moodle, site.store
        self.now, self.during_model = START, lambda: None
        site.store.clock = lambda: self.now
        token = {"url": moodle.url, "token": moodle.token, "courses": [2], "requests_per_s": 1e6}
        site.configure(moodle=token | given)
        self.job = RefreshJob(ServiceContext(site.store, site.settings, Metrics(site.store)))
        self.job._refresher = Refresher(Updater(site.store, site.settings, self._model, silent, live=True))
        self.confirmer = self.job.confirmer()

    def close(self):
        self.job.close()

    def wait(self, seconds):
        self.now += seconds * SECOND

    def confirm(self):
        for course, origin in self.confirmer.claim_due().items():
            with suppress(LectorError):
                self.confirmer.confirm(course, origin)

    def course(self, number=2):
        with self.store.read() as db:
            return next(course for course in all_courses(db) if course.id.endswith(f"?id={number}"))

    def visit(self, course=2):
        """Record a visit, as the pages do before they wait for the confirmation."""
        with self.store.write() as db:
            save_wanted(db, self.course(course).number, self.now)

    def decks(self, role="student", **user):
        """The decks that somebody with these fields of `User` may open, by key."""
        course = self.course()
        session = Session(course.number, 1, 0, role, "en", "")
        with self.store.read() as db:
            found = open_decks(db, User(self.store, self.site.settings, session, course, "", **user))
        return {deck.key: deck for deck in found.values()}

    def _model(self, decks, config):
        self.during_model()
        return self.site.model(decks, config)


def simulate_day(service, courses, hours_read=4):
    """Run a day minute by minute. Every fourth course is read for some hours between 8:00 and 20:00."""
    service.job.refresh()
    service.moodle.requests.clear()
    read = [service.course(number).number for number in courses[::4]]
    for minute in range(1, 24 * 60 + 1):
        service.wait(60)
        starts = {course: 480 + place * 480 // len(read) for place, course in enumerate(read)}
        being_read = [course for course in read if 0 <= minute - starts[course] < hours_read * 60]
        if minute % 5 == 0:
            service.job.refresh()
        if being_read:
            with service.store.write() as db:
                for course in (n for n in being_read if (minute - starts[n]) % 5 == 0):
                    save_wanted(db, course, service.now)
        service.confirm()
        with service.store.read() as db:
            assert all(service.now - confirmed_course(db, n).confirmed_us < 300 * SECOND for n in being_read)
        if service.job.is_wanted():
            service.job.refresh()
    return len(service.moodle.requests)


def unchanged_courses(moodle, count):
    """Make the site give this many courses without decks, since calls do not depend on those."""
    moodle.copies = list(range(100, 100 + count))
    for section in moodle.sections:
        section["modules"] = []
    moodle.add_module(9, "forum")
    moodle.unrestricted()
    return moodle.copies
