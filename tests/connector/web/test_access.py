import re
import time

import pytest

from lector.connector.admin.erasure import forget
from tests.connector.site import lector
from tests.connector.web.visiting import ADDRESS, Tool
from tests.services.platform import CLAIM, new_key

TEACHER_PAGES = ["", "heat", "contact", "skipped", "slides", "prerequisites", "topics"]
TEACHER_PAGES += ["heat.csv", "downloads/topic-times.csv"]


def test_the_launch_decides_course_and_role(tool):
    teacher, student, other = map(tool.launched, ("9,Instructor,2", "7,Learner,2", "9,Instructor,3"))
    assert "/teacher/" in teacher.home
    assert student.home == teacher.home.replace("teacher", "student")
    assert ("a.md" in teacher.get("decks").text, "a.md" in other.get("decks").text) == (True, False)
    (key,) = student.get(f"{ADDRESS}/lti/keys").json()["keys"]
    assert ("n" in key, "d" in key) == (True, False)


@pytest.mark.parametrize(
    "changes",
    [
        {"key": new_key()},
        {"exp": int(time.time()) - 600},
        {"nonce": "made-up"},
        {"aud": "another tool"},
        {"iss": "https://elsewhere.example.org"},
        {f"{CLAIM}deployment_id": "2"},
        {f"{CLAIM}roles": ["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"]},
        {f"{CLAIM}context": 5},
    ],
    ids=lambda changes: next(iter(changes)).rpartition("/")[2],
)
def test_a_forged_or_expired_launch_is_refused(sqlite_tool, changes):
    browser = sqlite_tool.browser()
    form = sqlite_tool.platform.answer(sqlite_tool.log_in(browser, "9,Instructor,2"), **changes)
    assert browser.post("/lti/launch", data=form).status_code == 403
    assert "lector" not in browser.cookies


def test_a_launch_works_once_and_only_in_its_own_browser(tool):
    browser, stranger = tool.browser(), tool.browser()
    form = tool.platform.answer(tool.log_in(browser, "9,Instructor,2"))
    assert stranger.post("/lti/launch", data=form).status_code == 403
    stranger.cookies.update(browser.cookies)
    assert browser.post("/lti/launch", data=form).status_code == 200
    replayed = stranger.post("/lti/launch", data=form)
    assert (replayed.status_code, "used before" in replayed.text) == (403, True)


def test_a_session_is_good_for_its_own_course_and_role_alone(sqlite_tool):
    tool = sqlite_tool
    tool.read(alice=[60], bob=[90])
    teacher = tool.launched("9,Instructor,2")
    classmate = re.search(r"students/\d+", teacher.get("heat").text)[0]
    for hint in ("9,Instructor,3", "alice,Learner,2"):
        cookie = {"Cookie": f"lector={tool.launched(hint).cookies['lector']}"}
        for page in (*TEACHER_PAGES, classmate):
            assert teacher.get(page).status_code == 200
            assert tool.browser().get(teacher.home + page, headers=cookie).status_code == 403
            assert tool.browser().get(teacher.home + page).status_code == 401
    assert tool.launched("9,Instructor,3").get(classmate).status_code == 404
    assert tool.launched("alice,Learner,2").get(classmate).status_code == 404


def test_a_course_that_is_not_set_up_says_so(sqlite_tool):
    browser = sqlite_tool.browser()
    page = browser.post(
        "/lti/launch", data=sqlite_tool.platform.answer(sqlite_tool.log_in(browser, "7,Learner,99"))
    )
    assert (page.status_code, "not set up" in page.text) == (404, True)


def test_links_expire_and_can_be_revoked(sqlite_tool):
    tool = sqlite_tool
    tool.read(alice=[60])

    def link(*more):
        made = lector("link", "--db", tool.site.database, "--course", tool.course(2), *more).stdout
        return made[made.index("/enter") :].strip()

    teacher, student, browser = link("--teacher"), link("--learner", "alice"), tool.browser()
    assert "alice" not in student
    assert "1 min" in browser.get(student).text
    home = browser.get(teacher).url
    assert "alice" in browser.get(f"{home}heat").text
    assert browser.get(link("--teacher", "--hours", 1e-9)).status_code == 401
    assert browser.get(teacher[:-3]).status_code == 401
    lector("link", "--db", tool.site.database, "--revoke-all")
    assert [browser.get(address).status_code for address in (teacher, student, home)] == [401] * 3


def test_an_erased_student_has_no_session_and_no_launch(sqlite_tool):
    tool = sqlite_tool
    tool.read(alice=[60])
    before, browser = tool.launched("alice,Learner,2"), tool.browser()
    forget(tool.site.store, "alice", void=False)
    assert before.get("").status_code == 401
    form = tool.platform.answer(tool.log_in(browser, "alice,Learner,2"))
    assert browser.post("/lti/launch", data=form).status_code == 403


def test_too_much_or_too_fast_is_refused(sqlite_site, platform):
    tool = Tool(sqlite_site, platform, requests_per_minute=3)
    student = tool.launched("7,Learner,2")
    assert student.post("reading", json={"ticket": "x" * 100_000}).status_code == 413
    assert [student.get("clock").status_code for _ in range(8)][-1] == 429
