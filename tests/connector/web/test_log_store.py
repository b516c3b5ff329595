"""Launches, rosters and the log store name one learner, and the pages say who only opened files."""

import json

import pytest
from sqlalchemy import select

from lector.adapters.materials.base import Enrolment, Listing
from lector.adapters.xapi.parser import StatementParser
from lector.connector.admin.doctor.usernames import check_usernames
from lector.connector.admin.erasure import forget
from lector.connector.analytics.roster import people
from lector.connector.config.clock import system_clock
from lector.connector.config.settings import NO_HOME_PAGE
from lector.connector.store.queries.courses import find_course
from lector.connector.store.rosters import save_roster
from lector.connector.store.schema.events import learners
from lector.connector.web.app import build_site
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import DAY
from tests.connector.running import write_settings
from tests.connector.site import lector, rows_of
from tests.connector.web.test_api import caller, every
from tests.connector.web.test_platforms import Installation
from tests.connector.web.visiting import Tool
from tests.services.platform import CLAIM, Platform

OPENED = "pened 4 files outside the reader"


def bob_s_views(tool, shared, name):
    """His recorded views of four files, a day ago on the test platform, under this account name."""
    text = (shared / "moodle-wire/logstore-all-in-order-sent.jsonl").read_text(encoding="utf-8")
    recorded = map(json.loads, text.replace("http://127.0.0.1:8140", tool.platform.url).splitlines())
    now, read = system_clock(), StatementParser(tool.site.settings.readers).read
    changes = {
        "actor": {"account": {"homePage": tool.platform.url, "name": name}},
        "timestamp": from_us(now - DAY).isoformat(),
    }
    his = (one | changes for one in recorded if one["actor"]["account"]["name"] == "5")
    return [parsed for one in his for parsed in read(json.dumps(one).encode(), "", now)]


def enrol(tool, **ids):
    roster = tuple(
        Enrolment(f"account {tool.platform.url} {n}", username=u.lstrip("_")) for u, n in ids.items()
    )
    with tool.site.store.write(exclusive=True) as db:
        save_roster(db, find_course(db, tool.course(2)).number, Listing(None, (), roster))


def class_of(site, course):
    site.derive()
    with site.store.read() as db:
        return {one.key: one.enrolled for one in people(db, find_course(db, course).number)}


@pytest.mark.parametrize("sent", ["5", "bob"])
def test_the_files_show_in_the_command_the_api_and_the_pages(sqlite_tool, shared, sent):
    tool = sqlite_tool
    enrol(tool, alice=4, bob=5)
    tool.read(alice=[60])
    tool.site.process(bob_s_views(tool, shared, sent))
    scored = lector("risk", "score", "--db", tool.site.database, "--course", tool.course(2)).stdout
    rows = {row["learner"]: row for row in rows_of(scored)}
    assert (rows.keys(), rows["5"]["status"]) == ({"4", "5"}, "unknown")
    assert OPENED in rows["5"]["reasons"]

    api = caller(tool, "--course", tool.course(2))
    (course,) = every(api, "courses")
    (bob,) = every(api, f"courses/{course['id']}/risk", learner="bob")
    assert [(reason["kind"], reason["files"]) for reason in bob["reasons"]] == [("outside", 4)]

    teacher, student = tool.launched("3,Instructor,2"), tool.launched("5,Learner,2")
    listed = teacher.get("contact").text
    his_page = "students/" + listed.partition(OPENED)[0].rpartition("students/")[2].partition('"')[0]
    assert "read nothing" not in listed
    for browser, page in ((teacher, "contact"), (teacher, his_page), (student, student.home)):
        assert OPENED in browser.get(page, params={"lang": "en"}).text
        assert "ファイルを4件開いて" in browser.get(page, params={"lang": "ja"}).text


@pytest.mark.parametrize(("learner", "sent", "canonical"), [("id", "alice", "4"), ("username", "4", "alice")])
def test_a_recorded_launch_joins_the_log_store_s_name(sqlite_site, shared, learner, sent, canonical):
    site = sqlite_site
    with Platform(shared / "moodle-wire") as moodle:
        tool = Tool(site, moodle)
        site.configure(**dict(site.settings) | {"lti": moodle.settings | {"learner": learner}})
        tool.app = build_site(site.store, site.settings)
        tool.read(**{sent: [10]})
        browser = tool.browser()
        asked = tool.log_in(browser, "4,Learner,2")
        page = browser.post(
            "/lti/launch", data=moodle.replay("05-launch-student", asked, **{f"{CLAIM}custom": {}})
        )
        assert page.status_code == 200, page.text
    site.derive()
    assert {key[0] for key in site.slide_times()} == {canonical}


def test_a_roster_s_id_is_not_taken_for_another_s_user_name(sqlite_tool):
    tool, site = sqlite_tool, sqlite_tool.site
    enrol(tool, bob=5, _5=9)
    (finding,) = check_usernames(site.store)
    assert "may be somebody else's id" in finding.text
    site.configure(lti={"learner": "username"}, learners=site.settings.learners)
    tool.read(**{"5": [10], "bob": [20]})
    enrol(tool, bob=5, _5=9)
    assert class_of(site, tool.course(2)) == {
        f"account {tool.platform.url} {name}": True for name in ("5", "bob")
    }
    assert {key[0]: seconds for key, seconds in site.slide_times().items()} == {"5": 10, "bob": 20}


def process_roster(site, **settings):
    (site.folder / "roster.csv").write_text("userid,name\n4,Alice\n5,Bob\n")
    (site.folder / "none.jsonl").touch()
    config = write_settings(
        site.folder / "lector.toml", db=site.database, model={"method": "titles"}, **settings
    )
    files = (site.folder / "none.jsonl", "--roster", site.folder / "roster.csv")
    lector("process", site.courses / "c", *files, "--config", config)
    return config


def test_a_roster_stored_without_a_home_page_joins_the_platform_s_accounts(site, platform):
    course = f"{platform.url}/course/view.php?id=2"
    site.deck("a.md", ["Recursion"])
    site.describe(f'id = "{course}"\n')
    process_roster(site)
    assert set(class_of(site, course)) == {f"account {NO_HOME_PAGE} {n}" for n in (4, 5)}
    forget(site.store, "5", void=False)
    site.configure(lti=platform.settings, learners={})
    site.runner.apply_settings()
    assert class_of(site, course) == {f"account {platform.url} 4": True}
    process_roster(site, lti=platform.settings)
    assert class_of(site, course) == {f"account {platform.url} 4": True}


def test_rosters_and_links_follow_the_course_s_own_registered_platform(sqlite_site, shared):
    site = sqlite_site
    tool = Installation(site, learners={})
    with Platform(shared / "moodle-wire") as first, Platform(shared / "moodle-wire") as second:
        for moodle in (first, second):
            assert tool.register(moodle).status_code == 200
        tool.launch(first, "7,Instructor,2")
    course = f"{second.url}/course/view.php?id=2"
    site.deck("a.md", ["Recursion"])
    site.describe(f'id = "{course}"\n')
    config = process_roster(site)
    assert set(class_of(site, course)) == {f"account {second.url} {n}" for n in (4, 5)}
    lector("link", "--course", course, "--learner", "7", "--config", config)
    with site.store.read() as db:
        sevens = set(db.scalars(select(learners.c.key).where(learners.c.key.endswith(" 7"))))
    assert sevens == {f"account {moodle.url} 7" for moodle in (first, second)}
