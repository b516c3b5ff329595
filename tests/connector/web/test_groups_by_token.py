"""Groups and roles from Moodle's web services, replayed. The platform offers no Names and Roles."""

import json

import pytest

from lector.connector.web.app import build_site
from tests.connector.site import HOME, rows_of
from tests.connector.web.people import heading, launch
from tests.connector.web.visiting import ADDRESS, Tool
from tests.services.moodle import serve_moodle
from tests.services.platform import Platform

USERS = "core_enrol_get_enrolled_users"
TINA, TOM, BOB = "3,Instructor,2", "7,Instructor,2", "5,Learner,2"


class TokenTool(Tool):
    """Course 2 is Moodle's, with separate groups and the recorded people."""

    def __init__(self, site, platform, moodle, wire):
        self.site, self.platform, self.moodle, self.wire = site, platform, moodle, wire
        platform.tool, platform.issuer = ADDRESS, moodle.url
        site.configure(
            web={"url": ADDRESS},
            lti=platform.settings | {"platform_id": moodle.url},
            moodle={"url": moodle.url, "token": moodle.token, "courses": [2]},
            learners={"same_home_pages": {HOME: moodle.url}},
        )
        moodle.course["groupmode"] = 1
        self.replay("enrolled-users", 0)
        self.app = build_site(site.store, site.settings)

    def replay(self, name, place):
        self.moodle.replies[USERS] = json.loads((self.wire / f"ws-{name}.json").read_bytes())[place]["reply"]
        self.site.refresh()

    def user(self, number):
        return next(user for user in self.moodle.replies[USERS] if user["id"] == number)


@pytest.fixture
def tool(sqlite_site, shared):
    with Platform() as platform, serve_moodle(shared / "moodle-replies") as moodle:
        yield TokenTool(sqlite_site, platform, moodle, shared / "moodle-wire")


def listed(tab):
    return {row["learner"]: row["groups"] for row in rows_of(tab.get("downloads/heat-map.csv").text[1:])}


def test_separate_groups_limit_a_non_editing_teacher_and_changes_reach_his_open_session(tool):
    tool.user(5)["groups"] += tool.user(6)["groups"]
    tool.site.refresh()
    tina, tom = launch(tool, TINA), launch(tool, TOM)
    assert listed(tina) == {"4": "Group A", "5": "Group A, Group B", "6": "Group B"}
    assert listed(tom) == {"4": "Group A", "5": "Group A"}
    assert ("your groups: Group A." in tom.page.text, "Group B" in tom.page.text) == (True, False)
    tool.user(7)["groups"] = tool.user(6)["groups"]
    tool.site.refresh()
    assert listed(tom) == {"5": "Group B", "6": "Group B"}
    tool.moodle.course["groupmode"] = 0
    tool.user(3)["roles"] = tool.user(7)["roles"]
    tool.site.refresh()
    assert set(listed(tom)) == {"4", "5", "6"}
    assert [tab.post("topics", action="hide", phrase="x").status_code for tab in (tina, tom)] == [403, 403]
    tool.user(7)["roles"] = tool.user(4)["roles"]
    tool.site.refresh()
    assert (tom.get().status_code, set(listed(tina))) == (401, {"4", "5", "6", "7"})


def test_the_suspended_and_the_unenrolled_lose_access_with_the_next_roster(tool):
    tina, tom, bob = (launch(tool, hint) for hint in (TINA, TOM, BOB))
    tool.replay("after-changes", 2)
    assert {heading(tab.get()) for tab in (tom, bob)} == {(403, "You are no longer enrolled in this course")}
    assert not {"5", "6", "7"} & set(listed(tina))
    assert "4" in listed(tina)


def test_a_teacher_who_is_newer_than_the_roster_is_looked_up_at_the_launch(tool):
    tool.moodle.replies[USERS].append(tool.user(7) | {"id": 70, "username": "new"})
    assert set(listed(launch(tool, "70,Instructor,2"))) == {"4", "5"}
    assert set(listed(launch(tool, "71,Instructor,2"))) == {"4", "5", "6"}
    tool.moodle.faults[USERS] = {"status": 503, "headers": {}, "body": ""}
    unconfirmed = launch(tool, "72,Instructor,2")
    assert (listed(unconfirmed), "could not confirm" in unconfirmed.page.text) == ({}, True)
