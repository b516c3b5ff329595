"""Files that students open by Moodle's own link, as its log store reports them."""

import json
import re
from uuid import UUID

import pytest
from sqlalchemy import func, select

from lector.adapters.materials.base import Enrolment, Listing
from lector.adapters.parsed_records import Void
from lector.adapters.xapi.parser import StatementParser
from lector.connector.admin.erasure import forget
from lector.connector.admin.retention import purge
from lector.connector.analytics.at_risk import assess
from lector.connector.store.confirmed_time import confirm_clock
from lector.connector.store.file_views import opened_files
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.rosters import save_roster
from lector.connector.store.schema.events import events, file_views
from lector.connector.store.surrogate_ids import event_id, learner_keys
from lector.scoring.reading.events import DAY, OTHER, Event
from lector.scoring.reading.versions import NEVER
from lector.scoring.risk.reasons import Reason
from lector.scoring.risk.scores import Score, with_files
from tests.connector.site import HOME, at, sitting

MOODLE = "http://127.0.0.1:8140"
COURSE = f"{MOODLE}/course/view.php?id=2"
RECORDED = at("2026-12-26T09:00")


@pytest.fixture
def recorded(shared):
    lines = (shared / "moodle-wire/logstore-all-in-order-sent.jsonl").read_bytes().splitlines()
    return list(map(json.loads, lines))


@pytest.fixture
def course(site):
    """Alice (4), Bob (5) and three others are enrolled."""
    site.store.clock = lambda: RECORDED
    site.configure(learners={"same_home_pages": {HOME: MOODLE}})
    site.deck("a.md", ["Recursion", "Closures"])
    site.describe(f'id = "{COURSE}"\n')
    site.refresh()
    roster = tuple(Enrolment(f"account {MOODLE} {n}") for n in (4, 5, 6, 16, 17))
    with site.store.write(exclusive=True) as db:
        (found,) = all_courses(db)
        save_roster(db, found.number, Listing(None, (), roster))
    return found


def parsed(site, statements):
    read = StatementParser(site.settings.readers).read
    return [one for statement in statements for one in read(json.dumps(statement).encode(), "", RECORDED)]


def without_activity(site):
    site.configure(learners={"same_home_pages": {HOME: MOODLE}}, activity={"keep": False})


def with_readers(site, recorded):
    views = [one for one in recorded if not re.search("/mod/(book|page)/", one["object"]["id"])]
    reading = [sitting(name, "a.md", RECORDED - DAY, [s]) for name, s in (("4", 5), ("16", 600), ("17", 600))]
    site.process(parsed(site, views), *reading)


def of_files(statements):
    return [one for one in statements if "/mod/resource/" in one["object"]["id"]]


def opened(site, course):
    with site.store.read() as db:
        found = opened_files(db, course, 0, NEVER)
        return {key.split()[-1]: found[n].files for n, key in learner_keys(db, found).items()}


def scores(site, course):
    with site.store.read() as db:
        found = assess(db, course, site.settings)
    assert found.doubt is None
    return {
        one.student.learner: (one.status, [(r.kind, r.files) for r in one.reasons]) for one in found.students
    }


def test_distinct_files_of_the_course_count_and_give_no_time(site, course, recorded):
    without_activity(site)
    elsewhere = json.loads(
        json.dumps(of_files(recorded)[0]).replace("?id=2", "?id=3").replace("id=9", "id=99")
    )
    site.process(parsed(site, [*recorded, *reversed(recorded), elsewhere]))
    assert opened(site, course) == {"4": 1, "5": 4}
    assert site.slide_times() == {}
    assert scores(site, course)["5"] == ("unknown", [("outside", 4)])
    assert scores(site, course)["6"] == ("unknown", [("no_reading", None)])


def test_the_event_keeps_the_id_that_it_has_without_its_file(site, course, recorded):
    site.process(parsed(site, of_files(recorded)[1:]))
    with site.store.read() as db:
        stored = db.execute(select(events.c.id, events.c.material)).all()
    assert stored == [(event_id(Event(f"account {MOODLE} 5", at("2026-12-26T08:54:56"), OTHER)), None)]


def test_a_student_who_only_opens_files_is_unknown_and_out_of_the_median(site, course, recorded):
    without_activity(site)
    with_readers(site, recorded)
    assert scores(site, course) == {
        "4": ("unknown", [("outside", 1)]),
        "5": ("unknown", [("outside", 4)]),
        "6": ("contact", [("never_read", None)]),
        "16": ("ok", []),
        "17": ("ok", []),
    }
    with site.store.read() as db:
        first = assess(db, course, site.settings).students[0]
    assert first.reasons[0].median_seconds == (5 + 600) / 2


def test_where_activity_is_kept_they_are_ranked_and_not_said_to_have_read_nothing(site, course, recorded):
    with_readers(site, recorded)
    assert scores(site, course)["5"] == ("ok", [("marks", None), ("outside", 4)])


@pytest.mark.parametrize(
    ("kind", "files", "recently", "status"),
    [
        ("little", 1, True, "contact"),
        ("little", 5, False, "unknown"),
        ("idle", 1, False, "contact"),
        ("idle", 1, True, "unknown"),
    ],
)
def test_a_warning_stands_only_if_the_files_cannot_explain_it(kind, files, recently, status):
    score = with_files(Score("contact", 0.8, (Reason(kind),)), files, 10, recently=recently)
    assert (score.status, score.probability) == (status, 0.8 if status == "contact" else None)
    assert score.reasons[-1] == Reason("outside", files=files)


@pytest.mark.parametrize("void_first", [True, False])
def test_voids_retention_and_erasure_hold(site, course, recorded, void_first):
    views = [one | {"id": str(UUID(int=n))} for n, one in enumerate(of_files(recorded), 1)]
    batches = [[Void(UUID(int=2).bytes)], parsed(site, views)]
    for batch in batches if void_first else reversed(batches):
        site.process(batch)
    assert opened(site, course) == {"4": 1, "5": 3}

    site.store.clock = lambda: RECORDED + 40 * DAY
    confirm_clock(site.store, by_hand=True)
    site.configure(retention={"events_days": 30})
    assert sum(count for kind, count in purge(site.store, site.settings) if kind == "events") == 5
    site.process(parsed(site, of_files(recorded)))
    assert opened(site, course) == {"4": 1, "5": 3}
    with site.store.read() as db:
        assert set(db.execute(select(file_views.c.time_us, file_views.c.event))) == {
            (at("2026-12-26T00:00"), b"")
        }

    forget(site.store, "5", void=False)
    with site.store.read() as db:
        assert db.scalar(select(func.count()).select_from(file_views)) == 1
