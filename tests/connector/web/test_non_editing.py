"""Non-editing teachers on a site with no token. Group 1 has tom, alice and bob, who is in group 2 too."""

import re

import pytest
from fastapi.routing import APIRoute

from lector.connector.analytics.tables import TABLES
from lector.connector.config.clock import system_clock
from lector.connector.store.queries.course_health import Readership, readerships
from lector.connector.store.queries.courses import find_course
from lector.connector.web.teacher import downloads
from lector.scoring.reading.events import DAY
from tests.connector.site import sitting
from tests.connector.web.people import enrol, heading, launch

pytestmark = pytest.mark.slow

OTHERS = [f"other{number}" for number in range(5)]
GROUPS = {"alice": "1", "bob": "1,2", **dict.fromkeys(OTHERS, "2")}
EVERYBODY = {*GROUPS, "unlaunched"}


def opened(tool):
    enrol(tool, [*EVERYBODY, "tom"])
    tina = launch(tool, "tina,Instructor,2", roster=True)
    for name, groups in GROUPS.items():
        launch(tool, f"{name},Learner,2", groups=groups)
    tool.read(**{name: [60, 30] for name in (*EVERYBODY, "tom")})
    return tina


def as_tom(tool, groups="1"):
    return launch(tool, "tom,Instructor,2", groups=groups, roster=True)


def teacher_routes(routes):
    """Yield (method, path below the teacher's home) of every route that a teacher's session reaches."""
    for route in routes:
        if not isinstance(route, APIRoute):
            yield from teacher_routes(getattr(getattr(route, "original_router", None), "routes", ()))
        elif found := re.fullmatch(r"/(?:teacher|\{role\})/\{course:int\}/(.*)", route.path):
            yield from ((method, found[1]) for method in route.methods)


def addresses(path, numbers):
    """Fill in a route's parameters in every way, and add filters."""
    if not (found := re.search(r"\{(\w+).*?\}", path)):
        more = {"heat": ["deck=1", "unit=1", "q=r"], "slides": ["deck=1"]}.get(path, [])
        return [path, *(f"{path}?{query}" for query in ("week=1&group=2", *more))]
    values = TABLES if found[1] == "table" else numbers if path.startswith("students") else [1]
    return [one for value in values for one in addresses(path.replace(found[0], str(value), 1), numbers)]


def test_no_teacher_route_shows_or_depends_on_another_groups_student(sqlite_tool, monkeypatch):
    tool = sqlite_tool
    tina, tom = opened(tool), as_tom(tool)
    numbers = dict(re.findall(r'students/(\d+)">([^<]+)', tina.get("heat").text))
    routes = set(teacher_routes(tool.app._app.routes))
    assert routes >= {("GET", ""), ("GET", "downloads/{table}.csv"), ("POST", "topics"), ("GET", "decks")}
    pages = sorted(one for method, path in routes if method == "GET" for one in addresses(path, numbers))
    monkeypatch.setattr(downloads, "_PER_MINUTE", 1000)
    now_us = system_clock()
    tool.site.store.clock = lambda: now_us

    def seen():
        return {address: (page.status_code, page.text) for address in pages if (page := tom.get(address))}

    before, whole = seen(), tina.get("slides").text
    assert [address for address, (_, text) in before.items() if re.search(r"other\d|unlaunched", text)] == []
    assert {name for number, name in numbers.items() if before[f"students/{number}"][0] == 200} == {
        "alice",
        "bob",
    }
    assert all("alice" in before[f"downloads/{table}.csv"][1] for table in TABLES if table != "matrix")
    tool.site.process(*(sitting(name, "a.md", now_us - DAY // 2, [500, 400, 300]) for name in OTHERS))
    assert tina.get("slides").text != whole
    assert seen() == before
    changes = {path for method, path in routes if method != "GET"} - {"leave", "signed-in", "reading"}
    # They may make notes on their own students, as test_contact.py checks.
    changes = {path for path in changes if not path.startswith("contact/")}
    replies = {
        path: tom.post(addresses(path, numbers)[0], action="hide", phrase="Monads") for path in changes
    }
    assert heading(replies.pop("admin")) == (403, "This page is for administrators")
    assert set(map(heading, replies.values())) == {(403, "You cannot change this course")}


def test_an_instructor_listed_as_a_learner_is_no_student_and_stays_so(tool):
    tina = opened(tool)
    assert tina.students() == {*EVERYBODY, "tom"}
    tom = as_tom(tool)
    enrol(tool, [*EVERYBODY, "tom"])
    assert (tom.students(), tina.students()) == ({"alice", "bob"}, EVERYBODY)
    assert {key[0] for key in tool.site.slide_times()} == EVERYBODY
    with tool.site.store.read() as db:
        course = find_course(db, tool.course(2)).number
        assert readerships(db, [course])[course] == Readership(len(EVERYBODY), len(EVERYBODY), True)
    assert "only the students who share a group with you" in tom.get().text
    assert ('value="hide"' in tom.get("topics").text, 'value="hide"' in tina.get("topics").text) == (
        False,
        True,
    )
    launch(tool, "bob,Learner,2", groups="2")
    assert tom.students() == {"alice"}


@pytest.mark.parametrize(("groups", "why"), [("", "you are in no group"), (None, "did not say which groups")])
def test_a_teacher_without_a_group_sees_nobody_and_is_told_why(sqlite_tool, groups, why):
    opened(sqlite_tool)
    tom = as_tom(sqlite_tool, groups)
    assert (tom.students(), why in tom.get().text) == (set(), True)


def test_the_first_launch_fetches_the_roster_and_fails_closed(sqlite_tool):
    tool = sqlite_tool
    tool.platform.rosters.clear()
    launch(tool, "alice,Learner,2", groups="1")
    tool.read(alice=[60], carol=[60])
    tina, tom = launch(tool, "tina,Instructor,2", groups="1", roster=True), as_tom(tool)
    assert (tina.students(), tom.students()) == (set(), set())
    assert "could not confirm" in tina.get().text
    assert tina.post("topics", action="hide", phrase="Monads").status_code == 403
    enrol(tool, ["alice", "carol", "tom"])
    assert (tina.students(), tom.students()) == ({"alice", "carol"}, {"alice"})
    tool.platform.rosters["2"].append(tool.platform.rosters["2"][0] | {"user_id": "new"})
    assert launch(tool, "new,Instructor,2", groups="1", roster=True).students() == {"alice"}


def test_a_change_of_role_reaches_open_sessions_with_the_next_roster(sqlite_tool):
    tool = sqlite_tool
    tina, tom = opened(tool), as_tom(tool)
    enrol(tool, [*EVERYBODY, "tina"], teachers=["tom"])
    assert heading(tina.get()) == (401, "Your role in this course has changed")
    assert tom.students() == EVERYBODY
    launch(tool, "tina,Learner,2")
    assert tom.students() == {*EVERYBODY, "tina"}
