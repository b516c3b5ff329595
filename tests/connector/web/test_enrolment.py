"""Who is a student, and who has access, as the roster changes. The roster comes from Names and Roles."""

import pytest

from lector.connector.access.api_tokens import make_token
from lector.connector.admin.classes import open_class
from lector.connector.analytics.roster import Student, class_of
from lector.connector.pipeline.ingest.files import SourceWithExtras
from lector.connector.pipeline.refresh.course_sources import CourseSources, folder_source
from lector.scoring.preferences.grade_groups import Grading
from tests.connector.site import lector, rows_of
from tests.connector.web.people import enrol, enter, heading, launch, link
from tests.services.platform import CLAIM, ROLES

pytestmark = pytest.mark.slow

UNENROLLED = (403, "You are no longer enrolled in this course")
CLASS = ["alice", "bob", "carol", "dave", "erin", "fred"]
SITE_ADMINISTRATOR = "http://purl.imsglobal.org/vocab/lis/v2/system/person#Administrator"


def opened(tool):
    """Returns the teacher's page of a class in which each has read a minute more than the last."""
    enrol(tool, CLASS)
    tina = launch(tool, "tina,Instructor,2", roster=True)
    tool.read(**{name: [60 * minutes] for minutes, name in enumerate(CLASS, 1)})
    assert tina.students() == set(CLASS)
    return tina


def without(*names):
    return [name for name in CLASS if name not in names]


def from_api(tool, what):
    headers = {"Authorization": f"Bearer {make_token(tool.site.store, what, None)}"}
    courses = tool.browser().get("/api/v1/courses", headers=headers).json()["items"]
    (number,) = (course["id"] for course in courses if course["iri"] == tool.course(2))
    rows = tool.browser().get(f"/api/v1/courses/{number}/{what}", headers=headers).json()["items"]
    return {row["learner"] for row in rows}


def test_a_student_who_leaves_loses_access_and_leaves_every_list_but_keeps_their_history(tool):
    tina = opened(tool)
    fred, address, alice = launch(tool, "fred,Learner,2"), link(tool, "fred"), launch(tool, "alice,Learner,2")
    by_link, told = enter(tool, address), tool.site.to_tell()
    assert "3 min 30 s" in alice.get().text
    enrol(tool, without("fred"))
    pages = (fred.get(), fred.get("decks"), by_link.get(), enter(tool, address).page)
    assert [heading(page) for page in pages] == [UNENROLLED] * 4
    assert tina.students() == from_api(tool, "risk") == from_api(tool, "review") == set(without("fred"))
    assert "<dt>Class median</dt><dd>3 min</dd>" in alice.get().text
    for table in ("heat-map", "topic-times", "slide-times"):
        assert {row["learner"] for row in rows_of(tina.get(f"downloads/{table}.csv").text[1:])} == set(
            without("fred")
        )
    exported = lector("export", "topic-times", "--db", tool.site.database).stdout
    assert {row["learner"] for row in rows_of(exported)} == from_api(tool, "topic-times") == set(CLASS)
    assert tool.site.to_tell() == told


def test_half_the_class_can_leave_at_once(sqlite_tool):
    tina = opened(sqlite_tool)
    enrol(sqlite_tool, CLASS[:2])
    assert tina.students() == set(CLASS[:2])


def test_a_launch_lets_in_at_once_until_a_later_roster_says_otherwise(tool):
    tina, address = opened(tool), link(tool, "fred")
    enrol(tool, without("fred"))
    fred, newcomer = launch(tool, "fred,Learner,2"), launch(tool, "gina,Learner,2")
    assert [tab.get().status_code for tab in (fred, newcomer, enter(tool, address))] == [200] * 3
    assert tina.students() == set(CLASS)
    enrol(tool, without("fred"))
    assert [heading(tab.get()) for tab in (fred, newcomer)] == [UNENROLLED] * 2


def test_a_roster_that_was_fetched_before_a_launch_does_not_end_it(sqlite_tool):
    tool = sqlite_tool
    opened(tool)
    sources = CourseSources(tool.site.settings, tool.site.store).discover()[0]
    tool.site.refresh(sources)
    newcomer = launch(tool, "gina,Learner,2")
    tool.site.deck("new.md", ["Trees"], course="2")
    assert tool.site.refresh(sources)
    assert newcomer.get().status_code == 200


def test_a_former_teacher_loses_access_and_their_reading_stays_left_out(tool):
    tina = opened(tool)
    enrol(tool, CLASS, teachers=["tina", "ted"])
    ted = launch(tool, "ted,Instructor,2", roster=True)
    tool.read(ted=[600])
    enrol(tool, CLASS)
    tool.read(ted=[600, 600])
    assert heading(ted.get("downloads/heat-map.csv")) == UNENROLLED
    assert tina.students() == {key[0] for key in tool.site.slide_times()} == set(CLASS)


@pytest.mark.parametrize("roles", [[ROLES + "Instructor", SITE_ADMINISTRATOR], [ROLES + "Instructor"]])
def test_an_administrator_or_manager_needs_no_place_on_the_roster(sqlite_tool, roles):
    opened(sqlite_tool)
    admin = launch(sqlite_tool, "admin,Instructor,2", roster=True, **{f"{CLAIM}roles": roles})
    enrol(sqlite_tool, without("fred"))
    assert admin.students() == set(without("fred"))


def test_a_roster_that_cannot_be_fetched_ends_nobody(sqlite_tool):
    tina, fred = opened(sqlite_tool), launch(sqlite_tool, "fred,Learner,2")
    del sqlite_tool.platform.rosters["2"]
    sqlite_tool.site.refresh()
    assert (tina.students(), fred.get().status_code) == (set(CLASS), 200)


def test_a_roster_with_other_identifiers_ends_nobody(sqlite_tool):
    tina, fred = opened(sqlite_tool), launch(sqlite_tool, "fred,Learner,2")
    for names in (CLASS, without("alice")):
        enrol(sqlite_tool, [f"u-{name}" for name in names], teachers=["u-tina"])
        assert (tina.students() >= set(CLASS), fred.get().status_code) == (True, 200)


def test_a_roster_file_ends_those_whom_it_drops_but_not_those_whom_it_never_had(sqlite_tool):
    tool = sqlite_tool

    def listed(*names):
        (roster := tool.site.folder / "roster.csv").write_text("\n".join(["userid", *names]))
        folder = folder_source(tool.site.courses / "2", tool.site.settings)
        tool.site.refresh([SourceWithExtras(folder, tool.site.settings, roster=roster)])

    listed("alice", "bob", "tina")
    tabs = [launch(tool, hint) for hint in ("bob,Learner,2", "gina,Learner,2", "tina,Instructor,2")]
    listed("alice", "tina")
    assert [tab.get().status_code for tab in tabs] == [403, 200, 200]
    assert 'value="pin"' in tabs[2].get("topics").text


def test_only_people_with_time_or_on_the_roster_are_students():
    enrolled = [Student(number, "", enrolled=True) for number in range(6)]
    launched = Student(6, "", has_time=True, launched=True)
    stranger = Student(7, "", has_time=True)
    never = [
        Student(8, ""),
        Student(9, "", launched=True),
        Student(10, "", has_time=True, has_left=True),
        Student(11, "", enrolled=True, teacher=True),
    ]
    assert class_of([*enrolled, launched, stranger, *never]) == [*enrolled, launched]
    assert class_of([launched, stranger, *never]) == [launched, stranger]


def test_a_grades_file_brings_back_those_who_left_before_the_course_was_studied(sqlite_tool):
    tool = sqlite_tool
    opened(tool)
    enrol(tool, ["alice"])
    (grades := tool.site.folder / "grades.csv").write_text("userid,score\nalice,90\nbob,30\n")
    with open_class(tool.site.runner, tool.course(2), None, "utf-8") as found:
        finished = found.with_grades(grades, "utf-8", Grading())
        assert [one.learner for one in found.students] == ["alice"]
        assert [one.learner for one in finished.students] == ["alice", "bob"]
