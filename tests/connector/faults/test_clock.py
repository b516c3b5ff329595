"""The clock is once a year ahead."""

import json

import pytest
from msgspec.structs import replace
from sqlalchemy import func, select

from lector.adapters.parsed_records import Rejected
from lector.adapters.sinks.file import FileSink
from lector.connector.admin.clock_check import check_clock
from lector.connector.admin.overview import overview_of
from lector.connector.admin.retention import purge
from lector.connector.admin.status import lines_of, status_of
from lector.connector.pipeline.statements.stage import build_statements
from lector.connector.store.confirmed_time import confirm_clock
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.schema.base import all_tables
from lector.scoring.reading.events import BY_TEXT, DAY, SECOND
from tests.connector.campus import START, Campus, gauge
from tests.connector.running import settings_of
from tests.connector.site import at, lector

TODAY, YEAR = at(START) + 3 * DAY, 365 * DAY
PERIODS = {"events_days": 180, "rejects_days": 30, "statements_days": 90, "annotations_days": 300}
PERIODS |= {"activity_days": 200}
EVERYTHING = {"events", "rejects", "statements", "activity"}
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


@pytest.fixture
def campus(site):
    site.store.clock = lambda: TODAY
    campus = Campus(site)
    site.process(campus.reading, campus.parsed(campus.reading[:3]), [Rejected("log", "why", b"x")])
    site.runner.publish(FileSink(site.folder / "out.jsonl"))
    site.configure(retention=PERIODS)
    return campus


def hourly_jobs(site, time_us):
    site.store.clock = lambda: time_us
    check_clock(site.store, site.settings)
    return {kind for kind, count in purge(site.store, site.settings) if count}


def sizes(site):
    with site.store.read() as db:
        tables = [table for table in all_tables().sorted_tables if table.name != "counters"]
        return {table.name: db.scalar(select(func.count()).select_from(table)) for table in tables}


def test_nothing_is_deleted_and_the_jump_is_reported(campus):
    site, before = campus.site, sizes(campus.site)
    for hour in range(3):
        assert hourly_jobs(site, TODAY + YEAR + hour * 3600 * SECOND) == set()
    assert sizes(site) == before
    assert gauge(site, "lector_clock_jump_seconds") == (YEAR // SECOND) + 7200
    assert "jumped ahead from 2024-04-11" in "".join(lines_of(status_of(site.store, site.settings)))
    with site.store.read() as db:
        assert not overview_of(db, site.settings, None).health.is_good

    # Reading that comes meanwhile is due by the wrong clock.
    site.runner.ingest(campus.session("meanwhile", 1, TODAY))
    site.runner.derive()
    assert hourly_jobs(site, TODAY + DAY) == set()
    assert gauge(site, "lector_clock_jump_seconds") == 0
    assert sum(build_statements(site.store, CourseCache(), site.settings.statements)) == 3
    assert site.runner.ingest(campus.session("afterwards", 1, TODAY + DAY)).too_old == 0


@on_sqlite
def test_only_the_events_of_several_learners_from_elsewhere_confirm_a_jump(campus):
    site, later = campus.site, TODAY + YEAR
    sessions = [campus.session(f"s{number}", 1, later) for number in range(6)]
    in_our_reader = [replace(e, material=replace(e.material, revision=BY_TEXT)) for s in sessions for e in s]
    site.process(in_our_reader, sessions[0])
    assert hourly_jobs(site, later) == set()
    site.process(*sessions[:3])
    assert hourly_jobs(site, later) == EVERYTHING


@on_sqlite
def test_an_administrator_confirms_the_clock_after_a_long_stop(campus):
    site, now = campus.site, at("2026-01-01")
    config = settings_of(site, retention=PERIODS)
    assert json.loads(lector("status", "--json", "--config", config).stdout)["clock_jumped_from"]
    assert "Confirmed that it is 20" in lector("dismiss", "clock", "--config", config).stderr
    assert "CLOCK" not in lector("status", "--config", config).stdout
    assert hourly_jobs(site, now) == EVERYTHING


@on_sqlite
def test_days_that_a_wrong_clock_finalised_in_advance_take_events_again(campus):
    site = campus.site
    site.store.clock = lambda: TODAY + YEAR
    confirm_clock(site.store, by_hand=True)
    assert "events" in hourly_jobs(site, TODAY + YEAR)
    hourly_jobs(site, TODAY)
    assert site.runner.ingest(campus.session("afterwards", 1, TODAY)).too_old == 0
    assert site.runner.ingest(campus.reading[:5]).too_old == 5
    site.runner.ingest(campus.parsed(campus.session("s0", 1, TODAY)))
    assert sizes(site)["context_learners"]
    site.derive()
    assert sum(campus.slide_times().values()) == pytest.approx(sum(campus.truth.values()) + 60)


@on_sqlite
def test_strangers_wait_for_the_confirmed_time_and_no_longer(campus):
    site = campus.site
    site.configure()
    hourly_jobs(site, TODAY + YEAR)
    site.runner.ingest(campus.parsed(campus.reading[3:6]))
    site.derive()
    before = sizes(site)
    hourly_jobs(site, TODAY + YEAR)
    assert sizes(site) == before and before["learners"] > len(campus.enrolments)
    assert status_of(site.store, site.settings).clock_jumped_from
    for day in range(site.settings.retention.unused_days + 2):
        hourly_jobs(site, TODAY + day * DAY)
    assert sizes(site)["learners"] == len(campus.enrolments)
