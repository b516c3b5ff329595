"""The list of whom to write to, with its drafts, links and notes."""

import re

import pytest
from lxml import html
from sqlalchemy import func, select

from lector.connector.admin.erasure import forget
from lector.connector.admin.retention import purge
from lector.connector.analytics import contacts as stored
from lector.connector.analytics.at_risk import StudentRisk
from lector.connector.analytics.message_pages import message_pages
from lector.connector.analytics.roster import Student
from lector.connector.config.clock import system_clock
from lector.connector.store import usernames
from lector.connector.store.queries.courses import find_course
from lector.connector.store.schema.analytics import contacts
from lector.connector.web.i18n import Translator
from lector.connector.web.teacher import drafts
from lector.scoring.reading.events import DAY
from lector.scoring.risk.reasons import Reason
from tests.connector.lms import parsed, statement
from tests.connector.site import lector, rows_of, sitting
from tests.connector.web.people import enrol, heading, launch
from tests.connector.web.served import Served

pytestmark = pytest.mark.slow

READERS = {"11": [600], "12": [500], "13": [400], "14": [300]}
NOTE = "<b>Ill</b> until May\n=1+1 「来週」"


def opened(tool):
    """Student 10 has never come. Returns the teacher's page and the students' numbers."""
    enrol(tool, ["10", *READERS, "tom"])
    tina, _ = launch(tool, "tina,Instructor,2", roster=True), launch(tool, "tom,Instructor,2", roster=True)
    tool.read(**READERS)
    return tina, {
        name: re.search(r"\d+$", row.find("th/a").get("href"))[0] for name, row in rows(tina).items()
    }


def rows(tab, query=""):
    page = tab.get(f"contact?{query}")
    assert page.status_code == 200, page.text
    return {row.findtext("th/a"): row for row in html.fromstring(page.text).xpath("//tbody/tr")}


def kept(tool):
    with tool.site.store.read() as db:
        return db.scalar(select(func.count()).select_from(contacts))


def test_the_list_is_the_commands_with_a_draft_and_moodles_page(sqlite_tool):
    tool = sqlite_tool
    listed = rows(opened(tool)[0])
    scored = rows_of(lector("risk", "score", "--db", tool.site.database, "--course", tool.course(2)).stdout)
    assert [(row.findtext("td"), name) for name, row in listed.items()] == [
        (row["rank"], row["learner"]) for row in scored
    ]
    assert listed["10"].xpath(".//a[@target]/@href") == [f"{tool.platform.url}/message/index.php?id=10"]
    draft = listed["10"].find_class("draft")[0].text
    assert "you have not opened the slides" in draft
    assert not re.search("median|rank|risk|fail", draft)


@pytest.mark.parametrize(("percent", "said"), [(94, False), (85, True)])
def test_a_draft_calls_the_tasks_hard_only_if_the_marks_are_clearly_low(percent, said):
    risk = StudentRisk(Student(1, "ann"), "contact", None, (Reason("marks", percent=percent, median=95),))
    assert ("have been hard" in drafts.draft(Translator("en"), "Logic", risk)) == said


def test_a_user_name_is_never_taken_for_an_id(sqlite_tool, monkeypatch):
    site = sqlite_tool.platform.url
    keys = (f"account {site} 20240001", f"account {site} 7", "account https://other.example.org 7")
    students = [Student(number, key) for number, key in enumerate((*keys, f"account {site} ann"))]
    with sqlite_tool.site.store.write() as db:
        course = find_course(db, sqlite_tool.course(2))
        assert message_pages(db, course, students).keys() == {0, 1}
        usernames.save(db, {f"account {site} 5": keys[0]})
        monkeypatch.setattr(usernames, "are_canonical", lambda _: True)
        assert message_pages(db, course, students) == {0: f"{site}/message/index.php?id=5"}


def test_a_contacted_student_leaves_the_list_and_returns_with_what_changed(tool):
    tina, numbers = opened(tool)
    for _ in range(2):
        tina.post(f"contact/{numbers['10']}", kind="contacted", note=NOTE.replace("\n", "\r\n"))
    assert (next(iter(rows(tina))), list(rows(tina, "view=noted")), kept(tool)) == ("14", ["10"], 1)
    for page in (f"students/{numbers['10']}", "contact?view=noted&lang=ja"):
        assert [one.text for one in html.fromstring(tina.get(page).text).find_class("typed")] == [NOTE]

    then = system_clock()
    tool.site.store.clock = lambda: then + 8 * DAY
    reading = [sitting("10", "a.md", then + days * DAY, [600, 300]) for days in (6, 7)]
    quiz = statement("10", "submitted", "urn:quiz", then + 8 * DAY, course=tool.course(2))
    tool.site.process(*reading, parsed(tool.site, [quiz]))
    tina = launch(tool, "tina,Instructor,2")
    assert [one.text for one in rows(tina, "lang=en")["10"].find_class("change")[0]] == [
        "Rank 1 then, and 5 now.",
        "Active on 3 of the 9 days from then on, and on 0 of the 9 before.",
        "Read 30 min in that time, and 0 s in the time before.",
        "Has handed in one task from that day on.",
    ]


def test_a_pause_can_be_ended_and_a_note_deleted(sqlite_tool):
    tina, numbers = opened(sqlite_tool)
    address = f"contact/{numbers['10']}"
    tina.post(address, kind="left_alone", weeks=8, note="Abroad")
    assert "10" not in rows(tina)
    tina.post(f"{address}/resume")
    assert "Abroad" in rows(tina)["10"].text_content()
    (id,) = rows(tina, f"student={numbers['10']}")["10"].xpath(".//button[@name='id']/@value")
    tina.post(f"{address}/delete", id=id)
    assert kept(sqlite_tool) == 0


def test_bad_forms_save_nothing(sqlite_tool, monkeypatch):
    tina, numbers = opened(sqlite_tool)
    address = f"contact/{numbers['10']}"
    assert heading(tina.post(address, kind="contacted", note="あ" * 2001)) == (400, "This note is too long")
    for wrong in ({"kind": "expelled"}, {"weeks": 10**20}, {"form_token": "old"}):
        assert tina.post(address, **{"kind": "contacted"} | wrong).status_code in (400, 403)
    assert (tina.post(f"contact/{10**20}", kind="contacted").status_code, kept(sqlite_tool)) == (404, 0)
    monkeypatch.setattr(stored, "MOST_CONTACTS", 1)
    codes = [tina.post(address, kind="contacted", note=note).status_code for note in ("あ" * 2000, "more")]
    assert (codes, kept(sqlite_tool)) == ([200, 409], 1)


def test_notes_keep_to_the_group_limits_and_from_students(sqlite_tool):
    tool = sqlite_tool
    tina, numbers = opened(tool)
    student = launch(tool, "11,Learner,2", groups="1")
    tom = launch(tool, "tom,Instructor,2", groups="1", roster=True)
    for name in ("10", "11"):
        tina.post(f"contact/{numbers[name]}", kind="contacted", note=f"About {name}")
    ((name, row),) = rows(tom, "view=noted").items()
    assert (name, "About 11" in row.text_content(), "Rank" in row.text_content()) == ("11", True, False)
    assert tom.get(f"contact?student={numbers['10']}").status_code == 404
    for action in ("", "/resume", "/delete"):
        assert tom.post(f"contact/{numbers['10']}{action}", kind="contacted", id="0" * 16).status_code == 404
    assert tom.post(f"contact/{numbers['11']}", kind="left_alone").status_code == 200
    assert "About" not in student.get().text
    assert student.browser.post(f"{tina.home}contact/{numbers['11']}", data=student.form).status_code == 403


@pytest.mark.parametrize(("days", "left"), [(29, 1), (31, 0)])
def test_notes_fall_under_forget_and_retention(sqlite_tool, days, left):
    tina, numbers = opened(sqlite_tool)
    site, then = sqlite_tool.site, system_clock()
    for name in ("10", "11"):
        tina.post(f"contact/{numbers[name]}", kind="contacted", note="Ill")
    forget(site.store, "10", void=False)
    assert kept(sqlite_tool) == 1
    with site.store.write() as db:
        db.execute(contacts.update().values(made_us=then - days * DAY))
    site.configure(retention={"contacts_days": 30})
    list(purge(site.store, site.settings))
    assert kept(sqlite_tool) == left


def test_in_a_browser_the_draft_is_copied_and_the_student_marked(sqlite_site, chromium):
    sqlite_site.deck("a.md", ["Recursion"])
    sqlite_site.process(*(sitting(name, "a.md", system_clock() - DAY, READERS[name]) for name in READERS))
    with (
        Served(sqlite_site) as served,
        served.signed_in(chromium, None, permissions=["clipboard-read"]) as page,
    ):
        page.get_by_role("link", name="To contact", exact=True).click()
        first = page.locator("tbody tr").first
        first.get_by_text("Write or make a note").click()
        first.get_by_role("button", name="Copy").click()
        assert page.evaluate("navigator.clipboard.readText()").startswith("Hello,\n\nI would like to know")
        first.get_by_role("button", name="Mark as contacted").click()
        page.get_by_role("link", name="Contacted or left alone (1)").click()
        page.wait_for_url("**view=noted")
        assert page.locator("tbody th a").all_inner_texts() == ["14"]
