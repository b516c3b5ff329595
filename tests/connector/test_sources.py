from contextlib import closing
from datetime import date

import pytest

from lector.adapters.csv.datetimes import parse_time
from lector.connector.config.loader import load_settings
from lector.connector.config.settings import Settings
from lector.connector.offline.course_folder import CourseFolders
from lector.connector.pipeline.refresh.course_sources import CourseSources
from lector.scoring.errors import LectorError
from tests.services.moodle import serve_moodle


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("c10", "c2", ".git"):
        (tmp_path / "root" / name).mkdir(parents=True)
        (tmp_path / "root" / name / "1.md").write_text("# Sampling\n\nNyquist rate")
    return tmp_path / "root"


@pytest.fixture
def moodle(shared):
    with serve_moodle(shared / "moodle-replies") as server:
        yield server


def with_moodle(moodle, **materials):
    site = {"url": moodle.url, "token": moodle.token, "courses": [2], "requests_per_s": 1000}
    return closing(CourseSources(Settings(moodle=site, materials=materials)))


def titles(sources):
    return [source.listing().course.title for source in sources]


def test_a_place_that_fails_hides_no_other(root, moodle):
    moodle.fail("*", "error.invalid_token")
    places = {"folders": [root / "c2"], "roots": [root / "gone", root], "manifest": root / "gone.csv"}
    with with_moodle(moodle, **places) as sources:
        found, problems = sources.discover()
    assert titles(found) == ["c2", "c10"]
    assert ["gone " in problems[0], "gone.csv" in problems[1], "token" in problems[2]] == [True] * 3


def test_the_timetable_is_in_each_courses_zone_and_is_watched(root):
    timetable = root / "timetable.csv"
    timetable.write_text("course,start,end\nSP101,2024-04-08 9:00,2024-04-08 10:30\n")
    overrides = {"c2": {"time_zone": "Asia/Tokyo", "ids": ["SP101"], "id": "urn:new"}}
    sources = CourseSources(
        Settings(materials={"roots": [root], "timetable": timetable, "overrides": overrides})
    )
    first, second = sources.discover()[0]
    course = first.listing().course
    assert (course.id, course.ids) == ("urn:new", ("urn:lector:course:c2", "SP101"))
    assert course.calendar.lectures[0][0] == parse_time("2024-04-08 00:00", "UTC")
    assert second.listing().course.calendar.lectures == ()
    timetable.write_text("course,start,end\nc10,soon,later\n")
    assert first.listing().course.calendar.lectures == ()
    with pytest.raises(LectorError, match="line 2"):
        second.listing()


@pytest.mark.parametrize("name", ["2", "SP101", "{url}/course/view.php?id=2"])
def test_an_override_for_a_moodle_course(moodle, name):
    override = {"last_day": "2027-03-31", "decks": {"a.pdf": {"ids": ["abc"]}}}
    with with_moodle(moodle, overrides={name.format(url=moodle.url): override}) as sources:
        (source,), _ = sources.discover()
        assert source.listing().decks[1].ids[-1] == "abc"
        assert sources.discover()[0][0].last_day == date(2027, 3, 31)


def test_a_manifest_adds_decks_to_a_moodle_course(root, moodle):
    manifest = root / "manifest.csv"
    manifest.write_text("course,contents_id,version,file\n2,1,1,c2/1.md\nOther,y,1,c10/1.md\n")
    with with_moodle(moodle, manifest=manifest) as sources:
        joined, _ = sources.discover()[0]
        listing = joined.listing()
        assert (len({deck.key for deck in listing.decks}), len(listing.roster)) == (5, 4)
        moodle.fail("*", "error.cli_maintenance")
        assert titles(sources.discover()[0]) == ["Other"]
        moodle.faults.clear()
        manifest.unlink()
        with pytest.raises(LectorError, match=r"manifest\.csv"):
            sources.discover()[0][0].listing()


def test_a_folder_for_a_command(root):
    (root / "c2" / "2.pdf").write_text("no PDF")
    warnings = []
    course, decks = CourseFolders(load_settings(), warn=warnings.append).read(root / "c2")
    assert (course.title, [len(deck.slides) for deck in decks]) == ("c2", [1, 0])
    assert [warning.split()[0] for warning in warnings] == ["2.pdf"]
    with pytest.raises(LectorError, match=r"holds no decks.*did you mean .*c10"):
        CourseFolders(load_settings()).read(root)
