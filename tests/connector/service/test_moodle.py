"""The service follows Moodle's word on who may see what, promptly and with few calls."""

import json
from contextlib import ExitStack, closing

import pytest

from lector.adapters.moodle.client import CONTENTS
from lector.connector.access import confirmation
from lector.connector.admin.status import lines_of, status_of
from lector.connector.analytics.review import Reviewer
from lector.connector.pipeline.ingest.files import records_in
from lector.connector.service.confirm_task import ConfirmTask
from lector.connector.service.supervisor import Supervisor
from lector.connector.store.participants import Member, rows_of
from lector.scoring.errors import LectorError
from tests.connector.moodle_service import MoodleService, simulate_day, unchanged_courses
from tests.services.moodle import serve_moodle, small_pdf

pytestmark = pytest.mark.slow

HOUR = 3600


@pytest.fixture
def moodle(shared):
    with serve_moodle(shared / "moodle-replies") as server:
        server.replay_wire()
        server.sections[1]["modules"].pop()
        server.sections[2]["modules"][:2] = []
        for number in (1, 6, 7, 8, 9):
            server.put_file(number, f"{number}.pdf", small_pdf("Agents", f"Subject{'s' * number}"))
        server.sections[3]["modules"][4:] = []
        server.sections[4:] = []
        yield server


@pytest.fixture
def start(moodle):
    with ExitStack() as stack:

        def started(site, **given):
            service = stack.enter_context(closing(MoodleService(site, moodle, **given)))
            service.job.refresh()
            return service

        yield started


@pytest.fixture
def service(start, sqlite_site):
    return start(sqlite_site)


def status(service):
    return "\n".join(lines_of(status_of(service.store, service.site.settings)))


def test_rules_are_evaluated_for_each_student_at_each_request(start, site):
    service = start(site)
    assert set(service.decks()) == set(service.decks(group_ids={"2"})) == {"1", "5", "9"}
    assert set(service.decks(group_ids={"1"})) == {"1", "5", "8", "9"}
    hidden = service.decks("teacher")["6"].number
    assert set(service.decks(granted_decks={hidden})) == {"1", "5", "6", "9"}
    service.now = 1801440000 * 10**6 - 1
    service.job.refresh()
    assert "7" not in service.decks()
    service.now += 1
    assert "7" in service.decks()
    service.wait(HOUR)
    assert set(service.decks(granted_decks={hidden})) == {"6"}


def test_advice_names_only_decks_that_the_student_may_open(service):
    with service.store.read() as db:
        reviewer = Reviewer(db, service.course(), after=5)

    def advised(decks):
        advice = reviewer.advice_in({deck.number: deck for deck in decks}, {}, 10)
        return {place.deck.key for _, places in advice for place in places}

    every = service.decks("teacher")
    for_anybody = {reviewer.decks[slide.deck].key for one in reviewer.advice(0, 10) for slide in one.slides}
    assert for_anybody == advised(service.decks().values()) == {"1", "5"}
    assert advised([every["6"], every["8"]]) == {"6", "8"}


def test_a_rename_or_move_makes_no_version(service, moodle):
    moodle.module(1)["name"] = "Logic &amp; planning"
    moodle.sections[3]["modules"].append(moodle.sections[1]["modules"].pop())
    service.wait(6 * HOUR)
    service.job.refresh()
    *_, last = service.decks().values()
    assert (last.title, last.section) == ("Logic & planning", "Topic 3")
    assert (service.course().version, service.site.builds) == (1, 1)


def test_a_scan_stores_hiding_names_and_the_roster_before_the_model_runs(service, moodle):
    def look():
        with service.store.read() as db:
            members = rows_of(db, Member, service.course().number)
        seen.append(({key: deck.title for key, deck in service.decks().items()}, len(members)))

    moodle.put_file(1, "1.pdf", small_pdf("Something new"))
    moodle.module(9)["visible"], moodle.module(1)["name"] = 0, "Renamed"
    moodle.sections[2]["modules"].clear()
    moodle.replies["core_enrol_get_enrolled_users"].pop()
    seen, service.during_model = [], look
    service.wait(6 * HOUR)
    service.job.refresh()
    assert seen[0] == ({"1": "Renamed"}, 4)


@pytest.mark.parametrize("slow", ["download", "model"])
def test_hiding_during_slow_work_takes_effect_and_is_not_undone(start, site, moodle, slow):
    def hide():
        if not seen:
            moodle.module(9)["visible"] = moodle.module(20)["visible"] = 0
            service.wait(300)
            service.visit()
            service.confirm()
            seen.append(set(service.decks()))

    def answer(target, *request):
        if slow == "download" and "pluginfile" in target:
            hide()
        return answered(target, *request)

    service, seen, answered = start(site), [], moodle.answer
    moodle.add_module(20, availability=None)
    moodle.put_file(20, "new.pdf", small_pdf("Something new"))
    moodle.answer, service.during_model = answer, hide
    service.wait(6 * HOUR)
    service.job.refresh()
    assert seen == [set(service.decks())] == [{"1", "5"}]
    assert service.job.is_wanted()
    service.job.refresh()
    assert ("20" in service.decks("teacher"), set(service.decks())) == (True, {"1", "5"})


def test_a_visit_to_an_idle_course_waits_for_moodles_word(service, moodle, monkeypatch):
    moodle.module(9)["visible"] = 0
    service.wait(5 * HOUR)
    service.job.refresh()
    service.confirm()
    assert service.decks() == {}
    monkeypatch.setattr(confirmation, "_LONGEST_WAIT_S", 300)
    supervisor = Supervisor()
    supervisor.start(ConfirmTask(supervisor, service.confirmer))
    try:
        number = service.course().number
        with service.store.sharing_reads():
            confirmation.await_confirmation(service.store, service.site.settings, number)
        assert set(service.decks()) == {"1", "5"}
    finally:
        supervisor.stopping.set()
        supervisor.join()


def test_decks_outlast_a_short_outage_and_close_in_a_long_one(service, moodle):
    moodle.fail(CONTENTS, "error.cli_maintenance")
    for seconds, is_open in ((1800, True), (1, False)):
        service.wait(seconds)
        service.visit()
        service.confirm()
        service.job.refresh()
        assert bool(service.decks()) == is_open
        assert "maintenance" in status(service)
    moodle.faults.clear()
    service.wait(60)
    service.confirm()
    assert service.decks()


def test_status_names_a_deleted_course_until_it_is_taken_out(start, sqlite_site, moodle):
    moodle.copies = [5]
    service = start(sqlite_site, courses=[2, 4, 5])
    assert service.decks() and service.course(5).version == 1
    assert "lists no course 4" in status(service)
    assert "course 4" not in status(start(sqlite_site, courses=[2, 5]))


def test_a_course_deleted_after_it_was_built_stops_failing_once_it_is_taken_out(start, sqlite_site, moodle):
    moodle.copies = [5]
    start(sqlite_site, courses=[2, 5])
    moodle.copies = []
    assert "lists no course 5" in status(start(sqlite_site, courses=[2, 5]))
    service = start(sqlite_site, courses=[2])
    assert "failed" not in status(service) and service.course(5).version == 1


def test_status_shows_why_a_site_or_root_cannot_be_listed(service, moodle):
    moodle.fail("*", "error.invalid_token")
    service.site.courses.rmdir()
    with pytest.raises(LectorError):
        service.job.refresh()
    assert "Make a new token" in status(service)
    assert f"{service.site.courses} cannot be read" in status(service)
    moodle.faults.clear()
    service.site.courses.mkdir()
    service.job.refresh()
    assert "PROBLEM" not in status(service)


def test_the_log_stores_view_of_a_page_counts(service, moodle, shared):
    lines = (shared / "moodle-wire/logstore-all-in-order-sent.jsonl").read_text().splitlines()
    (view,) = [line for line in lines if "/mod/page/" in json.loads(line)["object"]["id"]]
    view = json.loads(view.replace("http://127.0.0.1:8140", moodle.url))
    course_page = {"id": f"{moodle.url}/course/view.php?id=2"}
    statements = [
        view | {"timestamp": "2026-12-26T12:00:00Z"},
        view | {"timestamp": "2026-12-26T12:01:30Z", "object": course_page},
    ]
    log = service.site.folder / "log.jsonl"
    log.write_text("\n".join(map(json.dumps, statements)))
    service.site.runner.ingest(records_in([log], service.site.settings, "UTC", [], service.store.clock))
    service.site.derive()
    assert [(key[1:3], s) for key, s in service.site.slide_times().items()] == [
        (("Page on minimax.book", 1), 90)
    ]


def test_a_day_of_unchanged_courses_takes_few_calls(sqlite_site, moodle):
    """The first release made 601 calls for each course, and 576 to list them."""
    courses = unchanged_courses(moodle, 8)
    with closing(MoodleService(sqlite_site, moodle, courses=courses)) as service:
        calls = simulate_day(service, courses)
    listing, idle, being_read = 288 * 2, 4 * 3 + 1, 49 * 2 + 4
    assert listing + 8 * idle < calls <= listing + 8 * idle + 2 * being_read
