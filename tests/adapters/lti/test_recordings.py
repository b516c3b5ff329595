"""Launches, rosters and deep linking, against what a real Moodle sent and accepted."""

from dataclasses import replace

import pytest

from lector.adapters.lti import client as client_module
from lector.adapters.lti.claims import DeepLinkRequest, LaunchedCourse, LaunchRefused, read_launch
from lector.adapters.lti.client import PlatformClient
from lector.adapters.lti.fetch import PlatformError
from lector.adapters.lti.keys import new_private_key, public_key_set
from lector.adapters.lti.settings import LtiSettings
from tests.connector.site import at
from tests.services.platform import CLAIM, DEEP_LINKING, ROLES, Platform, member, verified


@pytest.fixture(scope="module")
def key():
    return new_private_key()


@pytest.fixture
def moodle(shared):
    with Platform(shared / "moodle-wire") as running:
        yield running


@pytest.fixture
def client(moodle, key):
    return PlatformClient(LtiSettings(**moodle.settings).platform, key, "https://tool.example.org/lti/launch")


def launch(moodle, name, **changes):
    claims = moodle.recording(name)["launch_form"]["id_token"]["jwt_payload"]
    return read_launch(claims | changes, LtiSettings(**moodle.settings).platform)


def test_a_launch_describes_its_course_and_the_course_that_it_copies(moodle):
    assert launch(moodle, "12-launch-in-restored-course").course == LaunchedCourse(
        id=f"{moodle.url}/course/view.php?id=3",
        context="3",
        deployment="2",
        title="Artificial Intelligence 2027",
        label="AI-2027",
        start_us=at("2026-12-21"),
        end_us=at("2027-07-29T23:00"),
        copied_from=(f"{moodle.url}/course/view.php?id=2",),
        roster_url=moodle.roster_url(3),
    )


def test_a_launch_describes_its_person(moodle):
    names = (
        "04-launch-teacher",
        "04b-launch-non-editing-teacher",
        "04c-launch-site-admin",
        "05-launch-student",
    )
    tina, tom, admin, student = people = [launch(moodle, name) for name in names]
    assert [one.teacher for one in people] == [True, True, True, False]
    assert [one for one in people if one.administrator] == [admin]
    assert (tina.learner, tina.name, tina.username) == (f"account {moodle.url} 3", "Tina Teacher", "tina")
    assert (tina.group_ids, len(tom.group_ids), len(student.group_ids)) == ((), 1, 1)


def test_variables_that_a_platform_lacks_are_unknown(moodle):
    custom = {"groups": "$Moodle.Person.userGroupIds", "course_start": "$Start", "history": "8,7,truncated"}
    launched = launch(moodle, "05-launch-student", **{f"{CLAIM}custom": custom})
    assert (launched.group_ids, launched.course.start_us) == (None, None)
    assert [one.rpartition("=")[2] for one in launched.course.copied_from] == ["8", "7"]


def test_only_a_teacher_selects_content(moodle):
    with pytest.raises(LaunchRefused, match="only an instructor"):
        launch(moodle, "06-deep-linking-request", **{f"{CLAIM}roles": [f"{ROLES}Learner"]})


def test_a_deep_linking_response_has_what_moodle_accepted(moodle, client, key):
    request, recorded = (
        launch(moodle, "06-deep-linking-request").deep_link,
        moodle.recording("07-deep-linking-response"),
    )
    assert request == DeepLinkRequest(recorded["post_to"], accept_multiple=True)
    items = [("Week 1", {"deck": "signed"}), ("Course", {})]
    claims = verified(client.deep_link_response("2", request, items), public_key_set(key))
    accepted = recorded["form"]["JWT"]["jwt_payload"]
    assert claims.keys() - accepted.keys() == {"sub", "azp", "jti"}
    for name in ("aud", f"{CLAIM}deployment_id", f"{CLAIM}message_type", f"{CLAIM}version"):
        assert claims[name] == accepted[name]
    assert {claims["iss"], claims["sub"], claims["azp"]} == {"tool"}
    link = {"type": "ltiResourceLink", "url": client.launch_url}
    assert claims[f"{DEEP_LINKING}content_items"] == [
        link | {"title": "Week 1", "custom": {"deck": "signed"}},
        link | {"title": "Course"},
    ]
    echoed = verified(client.deep_link_response("2", replace(request, data=""), []), public_key_set(key))
    assert echoed[f"{DEEP_LINKING}data"] == ""


def test_the_recorded_roster_is_read_page_by_page(moodle, client, key):
    pages = (one["reply"] for one in moodle.recording("09-names-and-roles")["paged"])
    path = moodle.roster_url(2).removeprefix(moodle.url)
    moodle.replies[path] = ((one["status"], one["body"], one["headers"]) for one in pages).__next__
    assert [
        (one.learner[-1], one.username, one.name, one.teacher) for one in client.members(moodle.roster_url(2))
    ] == [
        ("4", "alice", "Alice Abara", False),
        ("5", "bob", "Bob Brandt", False),
        ("3", "tina", "Tina Teacher", True),
        ("7", "tom", "Tom Tutor", False),
        ("6", "chie", "千恵 近藤", False),
    ]
    sent, accepted = (
        moodle.received["/mod/lti/token.php"],
        moodle.recording("08-access-token")["request"]["form"],
    )
    assert sent.keys() == accepted.keys()
    assertion = verified(sent["client_assertion"], public_key_set(key))
    assert assertion.keys() == accepted["client_assertion"]["jwt_payload"].keys()
    assert (assertion["sub"], assertion["aud"]) == ("tool", f"{moodle.url}/mod/lti/token.php")


def test_long_roles_escaped_names_and_people_who_do_not_count(moodle, client):
    moodle.page_size = 2
    moodle.rosters["2"] = [
        member("a", f"{ROLES}Learner", name="Ann &amp; O&#039;Neil"),
        member("b", f"{ROLES[:-1]}/Instructor#TeachingAssistant"),
        member("c", f"{ROLES}Mentor"),
        member("d", status="Inactive"),
        member("e", f"{ROLES}Instructor"),
    ]
    found = [(one.learner[-1], one.teacher, one.name) for one in client.members(moodle.roster_url(2))]
    assert found == [("a", False, "Ann & O'Neil"), ("b", True, ""), ("e", True, "")]


def test_a_roster_is_whole_or_an_error(moodle, client, monkeypatch):
    monkeypatch.setattr(client_module, "MOST_PAGES", 3)
    url = moodle.roster_url(2)
    elsewhere = url.replace("localhost", "127.0.0.1")
    for reply, said in (
        ((404, "", {}), "status 404"),
        ((200, {}, {}), "no list of members"),
        ((200, {"members": [member("")]}, {}), "no usable id"),
        ((200, {"members": []}, {"Link": f'<{url}>; rel="next"'}), "over 3 pages"),
        ((200, {"members": []}, {"Link": f'<{elsewhere}>; rel="next"'}), "another site"),
    ):
        moodle.replies[url.removeprefix(moodle.url)] = lambda reply=reply: reply
        with pytest.raises(PlatformError, match=said):
            client.members(url)
    moodle.replies["/mod/lti/token.php"] = lambda: (400, {"error": "invalid_scope"}, {})
    with pytest.raises(PlatformError, match=r"Names and Roles.*invalid_scope"):
        client.members(url)


@pytest.mark.parametrize(("trusted", "ancestors"), [(False, 0), (True, 1)])
def test_a_history_that_a_teacher_could_have_typed_is_not_believed(moodle, trusted, ancestors):
    claims = {
        f"{CLAIM}version": "1.3.0",
        f"{CLAIM}message_type": "LtiResourceLinkRequest",
        f"{CLAIM}roles": [f"{ROLES}Instructor"],
        f"{CLAIM}context": {"id": "9"},
        f"{CLAIM}custom": {"history": "2"},
        "sub": "3",
    }
    platform = LtiSettings(**moodle.settings | {"trust_history": trusted}).platform
    assert len(read_launch(claims, platform).course.copied_from) == ancestors
