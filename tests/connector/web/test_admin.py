from typing import get_args

import pytest
from sqlalchemy import event, insert, update

from lector.adapters.materials.base import Enrolment, Listing, WithheldCause
from lector.connector.access.links import make_admin_link, make_link
from lector.connector.config.clock import system_clock
from lector.connector.pipeline.refresh.scans import save_error, save_problems
from lector.connector.store.queries.courses import find_course
from lector.connector.store.rosters import save_roster
from lector.connector.store.schema.courses import origins
from lector.connector.store.schema.events import feeds
from lector.connector.store.schema.outbox import sinks
from lector.connector.store.schema.uploads import followed_sources
from lector.connector.web.app import build_site
from lector.connector.web.i18n import catalogue
from lector.scoring.errors import UsageError
from lector.scoring.reading.events import DAY
from tests.connector.cli.test_doctor import doctor
from tests.connector.running import settings_of
from tests.connector.site import lector, sitting
from tests.connector.web.test_pages import tree
from tests.connector.web.visiting import ADDRESS
from tests.services.moodle import serve_moodle
from tests.services.platform import CLAIM, ROLES

pytestmark = pytest.mark.slow

ADMINISTRATOR = [f"{ROLES}Instructor", "http://purl.imsglobal.org/vocab/lis/v2/system/person#Administrator"]
ELSEWHERE = "https://other.example.org/course/view.php?id=2"


def entered(tool, link=None):
    browser = tool.browser()
    assert browser.get(link or make_admin_link(tool.site.store, tool.site.settings, 1)).status_code == 200
    return browser


def launch(tool, browser, roles):
    form = tool.platform.answer(tool.log_in(browser, "9,Instructor,2"), **{f"{CLAIM}roles": roles})
    return browser.post("/lti/launch", data=form)


def submit(browser, page, ending):
    (form,) = (form for form in tree(page).forms if (form.action or "").endswith(ending))
    return browser.post(form.action, data=dict(form.fields))


def words(element):
    return " ".join(element.text_content().split())


def courses(page):
    """Each course's text, by title and in order."""
    return {body.xpath("tr/th/text()")[0].strip(): words(body) for body in tree(page).xpath("//tbody")}


def test_each_course_shows_its_readers_and_its_problems_and_no_student(tool):
    site, yesterday = tool.site, system_clock() - DAY
    (site.courses / "3/torn.pdf").write_bytes(b"%PDF-1.4")
    site.deck("c.md", ["Hashing"], course="4")
    site.process(
        *(sitting(name, "a.md", yesterday, [60]) for name in ("zoe", "yan", "tim", "guest")),
        sitting("zoe", "b.md", yesterday + 10**9, [30]),
        sitting("xia", "lost.pdf", yesterday, [120], course=tool.course(3)),
        sitting("xia", "stray.pdf", yesterday + 10**9, [180]),
    )
    site.describe("no toml", course="4")
    site.refresh()
    with site.store.write(exclusive=True) as db:
        names = {"zoe": "Zoe Quill", "yan": "", "xia": "", "tim": ""}
        roster = [
            Enrolment(f"account {tool.platform.url} {n}", n == "tim", full) for n, full in names.items()
        ]
        save_roster(db, find_course(db, tool.course(2)).number, Listing(None, (), tuple(roster)))
    page = entered(tool).get("/admin/")
    shown = courses(page)
    assert list(shown) == ["4", "3", "2"], "the worst first"
    assert "The last refresh failed" in shown["4"] and "course.toml" in shown["4"]
    for text in ("1 No roster", "1 unreadable deck", "torn.pdf", "https://r.example.org/lost.pdf 2 min"):
        assert text in shown["3"]
    assert "2 of 3 Roster" in shown["2"]
    assert "3 min of reading matches no deck" in page.text
    assert not [name for name in ("zoe", "yan", "xia", "guest", "quill") if name in page.text.lower()]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_health_names_what_is_late_or_stuck(sqlite_tool, language):
    def problems():
        root = tree(browser.get(f"/admin/?lang={language}")).get_element_by_id("health")
        return [words(tag.getparent()) for tag in root.find_class("failing")]

    browser = entered(sqlite_tool)
    assert problems() == []
    save_problems(sqlite_tool.site.store, ["Moodle is in maintenance"], None)
    with sqlite_tool.site.store.write() as db:
        db.execute(insert(feeds).values(name="kafka", polled_us=1, caught_up_us=system_clock() - DAY))
        db.execute(insert(sinks).values(name="lrs", error="<b>status 503</b>"))
        db.execute(update(origins).values(seen_us=system_clock() - 3 * DAY))
    site, source, sink = problems()
    assert "Moodle is in maintenance" in site
    assert "kafka" in source and "<b>status 503</b>" in sink
    assert list(courses(browser.get("/admin/?state=failing"))) == ["2", "3"]


def test_many_courses_take_no_more_queries_and_can_be_searched(sqlite_tool):
    def queries():
        seen.clear()
        assert browser.get("/admin/").status_code == 200
        return len(seen)

    site, browser, seen = sqlite_tool.site, entered(sqlite_tool), []
    event.listen(site.store.engine, "before_cursor_execute", lambda *_: seen.append(1))
    few = queries()
    for number in range(30):
        site.describe(f'title = "ＡＩ & Logic part{number:02}"', course=f"n{number}")
    site.refresh()
    assert 0 < queries() <= few
    assert [len(courses(browser.get(f"/admin/?rows={n}"))) for n in (1, 2)] == [25, 7]
    assert list(courses(browser.get("/admin/", params={"search": "logic ai part17"}))) == [
        "ＡＩ & Logic part17"
    ]
    assert list(courses(browser.get("/admin/", params={"search": sqlite_tool.course(3)}))) == ["3"]
    assert "No course fits" in browser.get("/admin/?search=%25%00&state=odd").text


def test_no_other_session_opens_it_and_it_opens_no_other_page(sqlite_tool):
    tool = sqlite_tool
    assert tool.browser().get("/admin/").status_code == 401
    linked = entered(tool, make_link(tool.site.store, tool.site.settings, tool.course(2), None, 1, print))
    for visitor in (tool.launched("9,Instructor,2"), tool.launched("s1,Learner,2"), linked):
        cookie = {"Cookie": f"lector={visitor.cookies['lector']}"}
        assert tool.browser().get("/admin/", headers=cookie).status_code == 403
    teacher = tool.launched("9,Instructor,2")
    form = dict(tree(page := teacher.get("")).forms[0].fields)
    assert ("All courses" in page.text, teacher.post("admin", data=form).status_code) == (False, 403)
    cookie = {"Cookie": f"lector={entered(tool).cookies['lector']}"}
    for path in ("/teacher/1/", "/student/1/", "/admin/1/decks", "/admin/1/decks/1"):
        assert tool.browser().get(path, headers=cookie).status_code == 403


def test_signing_out_and_revoking_end_it(sqlite_tool):
    config = settings_of(sqlite_tool.site, web={"url": str(sqlite_tool.browser().base_url)})
    link = lector("link", "--admin", "--config", config).stdout.strip()
    leaving, staying = entered(sqlite_tool, link), entered(sqlite_tool, link)
    cookie = {"Cookie": f"lector={leaving.cookies['lector']}"}
    submit(leaving, leaving.get("/admin/"), "leave")
    assert [one.get("/admin/", headers=h).status_code for one, h in ((leaving, cookie), (staying, {}))] == [
        401,
        200,
    ]
    assert [one.post("/admin/signed-in").status_code for one in (leaving, staying)] == [401, 204]
    lector("link", "--revoke-all", "--config", config)
    assert [staying.get(path).status_code for path in ("/admin/", link)] == [401, 401]
    with pytest.raises(UsageError, match="takes no --course"):
        lector("link", "--admin", "--course", "2", "--config", config)


def test_a_platform_s_administrator_sees_its_courses_alone_while_they_are_one(tool):
    site, yesterday = tool.site, system_clock() - DAY
    site.describe(f'id = "{ELSEWHERE}"\ntitle = "Foreign"', course="far")
    site.process(sitting("s1", "foreign.pdf", yesterday, [60], course=ELSEWHERE))
    save_problems(site.store, ["Foreign root"], None)
    with site.store.write() as db:
        save_error(db, f"{ELSEWHERE}0", "Foreign trouble")
        save_error(db, tool.course(7), "Own trouble")
        db.execute(insert(sinks).values(name="lrs", error="Foreign sink"))
    browser = tool.browser()
    page = submit(browser, launch(tool, browser, ADMINISTRATOR), "admin")
    assert list(courses(page)) == [tool.course(7), "2", "3"]
    assert "foreign" not in page.text.lower() and "The service needs attention" in page.text
    assert tool.platform.url in page.headers["content-security-policy"], "it opens in the platform's frame"
    assert not courses(browser.get("/admin/?search=foreign"))
    assert browser.get("/admin/1/decks").status_code == 403
    assert entered(tool).get("/admin/").text.count("Foreign") == 4
    site.refresh()
    assert browser.get("/admin/").status_code == 200
    launch(tool, tool.browser(), ADMINISTRATOR[:1])
    assert browser.get("/admin/").status_code == 403


def test_signing_out_of_the_course_ends_the_administrator_s_page_too(sqlite_tool):
    browser = sqlite_tool.browser()
    home = launch(sqlite_tool, browser, ADMINISTRATOR)
    assert submit(browser, home, "admin").status_code == 200
    submit(browser, home, "leave")
    assert browser.get("/admin/").status_code == 401


def test_the_page_and_the_doctor_say_why_moodle_s_decks_are_withheld(sqlite_tool, shared):
    def look():
        site.refresh()
        shown = courses(browser.get("/admin/", params={"search": moodle.url}))
        return "".join(shown.values()), doctor(config)[0]

    site, browser = sqlite_tool.site, entered(sqlite_tool)
    with serve_moodle(shared / "moodle-replies") as moodle:
        group = {"url": moodle.url, "token": moodle.token, "courses": [2], "requests_per_s": 1000}
        site.configure(moodle=group)
        config = settings_of(site, moodle=group, materials={"roots": []})
        page, report = look()
        assert "Needs a look" in page and "Allow moodle/course:viewhiddenactivities" in page
        assert "lacks core_courseformat_get_state" in report and "allow moodle/course:viewhiddenact" in report
        assert "warning  Withheld: 4 of 4 decks" in report
        moodle.replay("contents.admin")
        page, report = look()
        assert "Add core_courseformat_get_state" in page and "viewhiddenactivities" not in page + report
        moodle.unrestricted(restricted_sections={3})
        moodle.module(1)["availability"] = '{"op":"&","c":[{"type":"grade","id":1}],"showc":[true]}'
        page, report = look()
    for cause in ("It or its section is hidden", "only Moodle can evaluate", "Its section has a restriction"):
        assert page.count(cause) == 1
    assert "Token:" not in report and "ok       Withheld: 3 of 5 decks" in report


def test_every_cause_has_its_words():
    assert {f"withheld.{cause}" for cause in get_args(WithheldCause)} < catalogue("en").keys()


def test_a_deleted_course_is_a_problem_until_the_settings_leave_it_out(sqlite_tool):
    tool, site = sqlite_tool, sqlite_tool.site
    with site.store.write() as db:
        save_error(db, tool.course(4), "Moodle lists no course 4")
        db.execute(insert(followed_sources).values(origin=tool.course(4), followed=False))
    for named, place, text in (([4], 0, "Moodle lists no course 4"), ([2], -1, "No longer followed")):
        site.configure(
            web={"url": ADDRESS}, moodle={"url": tool.platform.url, "token": "unused", "courses": named}
        )
        tool.app = build_site(site.store, site.settings)
        assert text in list(courses(entered(tool).get("/admin/")).values())[place]
