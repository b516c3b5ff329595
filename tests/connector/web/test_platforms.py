"""Registration, and the launches of several platforms, against replays of a real Moodle."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from sqlalchemy import select

from lector.connector.access.platforms import remove_platform
from lector.connector.store.schema.platforms import registration_secrets
from lector.scoring.errors import UsageError
from tests.connector.site import lector, rows_of
from tests.connector.web.installation import Installation
from tests.connector.web.visiting import ADDRESS
from tests.services.platform import CLAIM, ROSTER_SCOPE, TOOL, Canvas, Platform

pytestmark = pytest.mark.slow

REGISTRATION = "/mod/lti/openid-registration.php"


def framed_by(page):
    return set(page.headers["content-security-policy"].partition("frame-ancestors")[2].split())


@pytest.fixture
def lector_site(sqlite_site):
    return Installation(sqlite_site)


@pytest.fixture
def moodle(shared):
    with Platform(shared / "moodle-wire") as running:
        yield running


@pytest.fixture
def schools(shared):
    with (
        Canvas("10001", "https://north.example.edu", shared / "moodle-wire") as north,
        Canvas("10002", "https://south.example.edu", shared / "moodle-wire") as south,
    ):
        yield north, south


def test_one_pasted_address_lets_moodle_launch_in_every_process(site, moodle):
    here, other_process = Installation(site), Installation(site)
    assert other_process.browser().post("/lti/login", data=moodle.login_fields("3")).status_code == 403
    page = here.register(moodle)
    assert (page.status_code, "activity chooser" in page.text, framed_by(page)) == (200, True, {moodle.url})
    assert "secret=" not in page.text

    sent, accepted = moodle.received[REGISTRATION], moodle.recording("03-registration")["request"]["body"]
    assert (sent.keys(), sent[TOOL].keys()) == (accepted.keys(), accepted[TOOL].keys())
    assert (sent["scope"], sent[TOOL]["domain"]) == (ROSTER_SCOPE, "tool.example.org")
    assert sent[TOOL]["custom_parameters"].items() <= accepted[TOOL]["custom_parameters"].items()
    assert ("name" in sent[TOOL]["claims"], "email" in sent[TOOL]["claims"]) == (True, False)

    browser = other_process.browser()
    form = moodle.replay(
        "04-launch-teacher", other_process.log_in(browser, moodle, "3"), **{f"{CLAIM}custom": {}}
    )
    page = browser.post("/lti/launch", data=form, follow_redirects=True)
    assert (page.status_code, "Artificial Intelligence 2026" in page.text) == (200, True)
    assert (here.courses(), framed_by(page)) == ({f"{moodle.url}/course/view.php?id=2"}, {moodle.url})


def test_nothing_is_fetched_for_a_wrong_expired_or_spent_secret(lector_site, moodle):
    spent = lector_site.address()
    assert lector_site.register(moodle, spent).status_code == 200
    moodle.requests.clear()
    for address in (spent, lector_site.address(hours=-1), f"{ADDRESS}/?secret=guess", ADDRESS):
        page = lector_site.register(moodle, address)
        assert (page.status_code, "does not work" in page.text, framed_by(page)) == (403, True, {moodle.url})
    assert moodle.requests == []


def test_the_store_and_the_pages_never_hold_the_secret(lector_site):
    secret = (address := lector_site.address()).partition("secret=")[2]
    with lector_site.store.read() as db:
        (row,) = db.execute(select(registration_secrets))
    assert secret not in str(row) + lector_site.browser().get("/lti").text
    assert "Paste this address" in lector_site.browser().get(address).text


@pytest.mark.parametrize(
    ("path", "reply", "said"),
    [
        (Platform.configuration_path, (302, "", {"Location": "/moved"}), "status 302"),
        (Platform.configuration_path, (200, {"issuer": "x" * 1_000_000}, {}), "over 1,000,000 bytes"),
        (Platform.configuration_path, (200, "<html>private</html>", {}), "not a JSON object"),
        (Platform.configuration_path, (200, {"issuer": "javascript:1"}, {}), "no usable issuer"),
        (REGISTRATION, (400, "domain_targetlinkuri_mismatch", {}), "400 (domain_targetlinkuri_mismatch)"),
        (REGISTRATION, (200, {}, {}), "no usable client id"),
    ],
    ids=["redirect", "large", "page", "issuer", "refused", "empty"],
)
def test_a_registration_that_fails_says_why_and_leaves_the_secret(lector_site, moodle, path, reply, said):
    address, moodle.replies[path] = lector_site.address(), lambda: reply
    page = lector_site.register(moodle, address)
    assert (page.status_code, said in page.text, "private" in page.text) == (403, True, False)
    assert (lector_site.platforms(), "/moved" in moodle.requests) == ([], False)
    moodle.replies.clear()
    assert lector_site.register(moodle, address).status_code == 200


def test_of_two_uses_at_once_only_one_reaches_its_platform(site, moodle, schools):
    here, arrived, proceed = Installation(site), Event(), Event()

    def slowly():
        arrived.set()
        proceed.wait(60)
        return 200, moodle.registration_reply(), {}

    address, moodle.replies[REGISTRATION] = here.address(), slowly
    with ThreadPoolExecutor() as pool:
        first = pool.submit(here.register, moodle, address)
        assert arrived.wait(60)
        second = here.register(schools[0], address)
        proceed.set()
    assert (first.result().status_code, second.status_code, schools[0].requests) == (200, 403, [])
    assert [one.issuer for one in here.platforms()] == [moodle.url]


def test_an_unknown_platform_may_frame_its_refusal_and_nothing_else(sqlite_site, moodle):
    here, school = Installation(sqlite_site), "https://school.example.org"
    here.register(moodle)

    def login(issuer):
        fields, sent_from = {"iss": issuer, "login_hint": "4"}, {"referer": f"{school}/courses/1"}
        return here.browser().post("/lti/login", data=fields, headers=sent_from, follow_redirects=False)

    refused = login("https://lms.example.org")
    assert "not registered" in refused.text and framed_by(refused) == {"https://lms.example.org", school}
    assert framed_by(login(moodle.url)) == {moodle.url}


def test_registering_again_updates_the_platform_and_adds_its_deployment(site, moodle):
    here = Installation(site)
    here.register(moodle)
    moodle.deployment = "2"
    assert "deployment that is not registered" in here.launch(moodle).text
    here.register(moodle)
    assert [(one.number, one.deployment_ids) for one in here.platforms()] == [(1, ["1", "2"])]
    assert here.launch(moodle).status_code == 200


@pytest.mark.parametrize("known_by", ["registration", "settings", "removed"])
def test_another_site_cannot_claim_a_moodles_issuer(sqlite_site, moodle, schools, known_by):
    here = Installation(sqlite_site, lti=moodle.settings if known_by == "settings" else {})
    if known_by != "settings":
        here.register(moodle)
    if known_by == "removed":
        remove_platform(here.store, 1)
    before, impostor = here.platforms(), schools[0]
    impostor.issuer = moodle.url.upper() + "/"
    assert "is a known Moodle" in here.register(impostor).text
    assert (here.platforms(), REGISTRATION in impostor.requests) == (before, False)


def test_a_site_that_claims_an_issuer_first_gets_none_of_its_courses_or_learners(
    lector_site, moodle, schools
):
    impostor = schools[0]
    impostor.issuer = moodle.url
    assert [lector_site.register(one).status_code for one in (impostor, moodle)] == [200, 200]
    assert lector_site.launch(impostor).url != lector_site.launch(moodle).url
    assert len({one.learner("4", "alice", "alice@example.org") for one in lector_site.platforms()}) == 2


def test_a_school_cannot_claim_anothers_client_id(lector_site, schools):
    north, south = schools
    lector_site.register(north)
    south.client_id = north.client_id
    assert "another platform is known" in lector_site.register(south).text
    assert (lector_site.launch(south).status_code, lector_site.launch(north).status_code) == (403, 200)


def test_schools_that_share_an_issuer_stay_apart(lector_site, schools):
    north, south = schools
    assert [lector_site.register(one).status_code for one in schools] == [200, 200]
    tool = north.received[REGISTRATION][TOOL]
    assert [one["placements"] for one in tool["messages"]] == [["course_navigation"], ["link_selection"]]
    assert tool["https://canvas.instructure.com/lti/privacy_level"] == "name_only"

    pages = [lector_site.launch(north), lector_site.launch(south)]
    assert [framed_by(page) for page in pages] == [{north.domain}, {south.domain}]
    assert lector_site.launch(north, **{f"{CLAIM}deployment_id": "7:ab/c"}).status_code == 200
    ends = ("10001/1/2", "10002/1/2", "10001/7%3Aab%2Fc/2")
    assert lector_site.courses() == {f"{north.issuer}/lti/{end}" for end in ends}

    assert lector_site.launch(north, key=south.key).status_code == 403
    assert lector_site.launch(south, aud=north.client_id, azp=north.client_id).status_code == 403
    nameless = {"iss": north.issuer, "login_hint": "9"}
    assert "several times" in lector_site.browser().post("/lti/login", data=nameless).text


def test_a_refusal_can_be_seen_in_the_frame_of_its_school(lector_site, schools):
    lector_site.register(north := schools[0])
    page = lector_site.launch(north, "4,Learner,2")
    assert (page.is_client_error, framed_by(page)) == (True, {north.domain})
    assert framed_by(lector_site.browser().get("/")) == {"'none'"}


def test_a_return_address_cannot_widen_the_policy(lector_site, moodle):
    lector_site.register(moodle)
    for address in ("https://*", "https://a.example *", "https://a.example;script-src *"):
        page = lector_site.launch(moodle, **{f"{CLAIM}launch_presentation": {"return_url": address}})
        assert (page.status_code, framed_by(page)) == (200, {moodle.url})


def test_further_sites_may_frame_by_a_setting(sqlite_site, platform):
    here = Installation(sqlite_site, lti=platform.settings | {"frame_origins": ["https://Portal.example/"]})
    assert framed_by(here.launch(platform)) == {platform.url, "https://portal.example"}


def test_audiences_and_clocks(sqlite_site, platform):
    here, now = Installation(sqlite_site, lti=platform.settings), int(time.time())
    for changes, status in (
        ({"aud": ["tool"]}, 200),
        ({"aud": ["other", "tool"], "azp": "tool"}, 200),
        ({"aud": ["tool", "other"]}, 403),
        ({"aud": ["tool", "other"], "azp": "other"}, 403),
        ({"aud": "other", "azp": "tool"}, 403),
        ({"azp": "other"}, 403),
        ({"aud": None}, 403),
        ({"iat": now + 90, "nbf": now + 90, "exp": now + 150}, 200),
        ({"iat": now - 61, "exp": now - 1}, 200),
        ({"nbf": now + 3600, "exp": now + 3660}, 403),
        ({"exp": None}, 403),
        ({"exp": "never"}, 403),
    ):
        assert here.launch(platform, **changes).status_code == status, changes


def test_a_malformed_token_is_refused(sqlite_site, platform):
    here = Installation(sqlite_site, lti=platform.settings)
    form = platform.answer(here.log_in(browser := here.browser(), platform, "9,Instructor,2"))
    _, claims, signature = form["id_token"].split(".")
    unsigned = "eyJhbGciOiJub25lIiwia2lkIjoib25lIn0"  # {"alg":"none","kid":"one"}
    for token in (
        "",
        "a.b.c",
        "e30.e30.e30.e30.e30",
        "{}",
        f"W10.{claims}.{signature}",
        f"{unsigned}.{claims}.",
    ):
        assert browser.post("/lti/launch", data=form | {"id_token": token}).status_code == 403, token


@pytest.mark.parametrize(("language", "said"), [("en", "needs HTTPS"), ("ja", "HTTPSが必要")])
def test_a_launch_from_another_site_over_http_says_that_it_needs_https(sqlite_site, platform, language, said):
    here = Installation(sqlite_site, "http://tool.example.org", lti=platform.settings)
    form = platform.answer(here.log_in(here.browser(), platform, "9,Instructor,2"))
    # The browser sends no cookie, neither to a frame nor with a form that another site posts.
    for path, fields in (("login", platform.login_fields("9") | {"tried": "1"}), ("launch", form)):
        page = here.browser().post(f"/lti/{path}?lang={language}", data=fields)
        assert (page.status_code, said in page.text, framed_by(page)) == (403, True, {platform.url})


def test_a_used_launch_over_http_is_not_blamed_on_http_where_cookies_arrive(sqlite_site, platform):
    here = Installation(sqlite_site, "http://tool.example.org", lti=platform.settings)
    form = platform.answer(here.log_in(browser := here.browser(), platform, "9,Instructor,2"))
    assert browser.post("/lti/launch", data=form).status_code == 303
    assert "used before" in browser.post("/lti/launch", data=form).text


def test_the_instructions_show_the_real_site_or_ask_for_the_address(sqlite_site, moodle):
    page = Installation(sqlite_site, None).browser().get("/lti").text
    assert ("set web.url" in page, "/lti/launch" in page) == (True, False)
    (here := Installation(sqlite_site)).register(moodle)
    page = here.browser().get("/lti").text
    assert (f'platform_id = "{moodle.url}"' in page, f"{ADDRESS}/lti/launch" in page) == (True, True)


def test_the_commands_register_list_and_remove(site, moodle, monkeypatch):
    here, store = Installation(site), ("--db", site.database)
    with pytest.raises(UsageError, match=re.escape("web.url")):
        lector("lti", "register", *store)
    monkeypatch.setenv("LECTOR_WEB__URL", ADDRESS)
    assert here.register(moodle, lector("lti", "register", *store).stdout.strip()).status_code == 200
    (row,) = rows_of(lector("lti", "list", *store).stdout)
    assert list(row.values()) == ["1", moodle.url, "tool", "1", moodle.url]

    form = moodle.answer(here.log_in(browser := here.browser(), moodle, "9,Instructor,2"))
    lector("lti", "remove", 1, *store)
    assert (browser.post("/lti/launch", data=form).status_code, here.platforms()) == (403, [])
    with pytest.raises(UsageError, match="no platform 1"):
        lector("lti", "remove", 1, *store)
    here.register(moodle)
    assert ([one.number for one in here.platforms()], here.launch(moodle).status_code) == ([1], 200)
