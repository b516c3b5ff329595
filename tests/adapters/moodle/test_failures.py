import logging
import time
from contextlib import closing

import pytest

from lector.adapters.moodle.client import CONTENTS, GRADES, USERS, MoodleClient
from lector.adapters.moodle.settings import MoodleSettings
from lector.scoring.errors import LectorError
from tests.services.moodle import serve_moodle, small_pdf

LOGIN_PAGE = {"status": 200, "headers": {"content-type": "text/html"}, "body": "<!DOCTYPE html><p>Log in"}


def client(moodle, **given):
    return closing(MoodleClient(MoodleSettings(url=moodle.url, token=moodle.token, **given)))


@pytest.mark.parametrize(
    ("what", "recording", "remedy"),
    [
        ("*", "error.expired_token", "expired"),
        ("*", "error.expired_token_second_call", "Make a new token"),
        ("*", "error.cli_maintenance", "maintenance"),
        (CONTENTS, "error.course_access_denied", "role"),
        (CONTENTS, "error.no_such_course", "moodle.courses"),
        ("file", "error.pluginfile_downloads_disabled", "may not download files"),
        ("file", "error.pluginfile_invalid_token", "Make a new token"),
        ("file", "error.pluginfile_missing", "upload it again"),
        ("file", "after_hide.pluginfile_old_url", "role"),
    ],
)
def test_an_error_is_never_a_deletion(moodle, look, what, recording, remedy):
    before = look()
    moodle.replay("after_replace.contents")
    moodle.fail(what, recording)
    with pytest.raises(LectorError, match=remedy):
        look()
    assert before.decks and all(deck.path.exists() for deck in before.decks)
    moodle.faults.clear()
    assert [deck.key for deck in look().decks] == [deck.key for deck in before.decks]


@pytest.mark.parametrize("what", ["*", CONTENTS, "file"])
@pytest.mark.parametrize("kind", ["text/html", "application/pdf"])
def test_a_web_page_is_never_a_deck(moodle, look, tmp_path, what, kind):
    moodle.faults[what] = LOGIN_PAGE | {"headers": {"content-type": kind}}
    with pytest.raises(LectorError, match="proxy"):
        look()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_web_page_is_never_a_chapter(moodle, look):
    moodle.put_chapter(1, LOGIN_PAGE["body"], modified=1)
    with pytest.raises(LectorError, match=r"a chapter of Textbook\.book"):
        look()


def test_an_empty_reply_is_never_a_deletion(moodle, look):
    moodle.replies[CONTENTS] = []
    with pytest.raises(LectorError, match="viewhiddencourses"):
        look()


def test_a_course_that_moodle_does_not_list(connect):
    known, unknown = connect(courses=(2, 99)).courses()
    assert known.listing().decks
    with pytest.raises(LectorError, match="no course 99"):
        unknown.listing()


def test_a_new_broken_upload_does_not_hold_up_the_course(moodle, look):
    look()
    moodle.put_file(4, "c.pdf", small_pdf("Filters"))
    moodle.fail("file", "error.pluginfile_missing")
    listing = look()
    assert len(listing.decks) == 4 and "c.pdf" in listing.warnings[0]


def test_the_roster_outlives_a_failure(moodle, connect):
    site = connect(roster_refresh_s=0, grades_refresh_s=0)
    moodle.fail(USERS, "error.no_capability")
    assert site.courses()[0].listing().roster is None
    moodle.faults.clear()
    roster = site.courses()[0].listing().roster
    moodle.fail(USERS, "error.no_capability")
    moodle.fail(GRADES, "error.no_capability")
    listing = site.courses()[0].listing()
    assert listing.roster == roster and roster[0].score == 82.5
    assert len(listing.warnings) == 2


def test_the_token_stays_out_of_addresses_logs_errors_and_files(moodle, look, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    look()
    moodle.replies[CONTENTS] = {"errorcode": "odd", "message": f"Bad token {moodle.token}"}
    with pytest.raises(LectorError, match="Bad token") as raised:
        look()
    texts = [caplog.text, str(raised.value), *(request.target for request in moodle.requests)]
    assert moodle.token not in "".join([*texts, next(tmp_path.rglob("index.json")).read_text()])


def test_the_token_goes_to_no_other_site(moodle, look, shared):
    with serve_moodle(shared / "moodle-replies") as other:
        file = moodle.module(1)["contents"][0]
        file["fileurl"] = file["fileurl"].replace(moodle.url, other.url)
        with pytest.raises(LectorError, match="token is not sent"):
            look()
        moodle.faults["*"] = {"status": 307, "headers": {"location": other.url}, "body": ""}
        with pytest.raises(LectorError, match="no redirect"):
            look()
        assert other.requests == []


def test_a_site_that_hangs_up(moodle, look):
    moodle.faults["*"] = {"status": 200, "headers": {"transfer-encoding": "chunked"}, "body": "5\r\nab"}
    with pytest.raises(LectorError, match=r"Check moodle\.url"):
        look()


def test_check_names_what_the_service_lacks(moodle):
    with client(moodle, requests_per_s=1000) as connected:
        assert connected.check() == []
        info = moodle.replies["core_webservice_get_site_info"]
        info["functions"] = [function for function in info["functions"] if function["name"] != CONTENTS]
        info["downloadfiles"] = 0
        functions, downloads = connected.check()
    assert CONTENTS in functions and "Can download files" in downloads


def test_requests_keep_to_the_rate(moodle):
    with client(moodle, requests_per_s=20) as connected:
        start = time.monotonic()
        for _ in range(4):
            connected.check()
        assert time.monotonic() - start >= 0.15


@pytest.mark.parametrize("url", ["moodle.example.org", "https://a:b@example.org", "https://example.org/?t=1"])
def test_the_address_is_the_site_alone(url):
    with pytest.raises(ValueError, match="address alone"):
        MoodleSettings(url=url)
