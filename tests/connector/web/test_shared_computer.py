"""Two people at one real browser, one after the other."""

import pytest
from playwright.sync_api import expect

from tests.connector.web.test_browser import serving

TINA, ALICE = "tina,Instructor,2", "alice,Learner,2"


@pytest.fixture
def profile(sqlite_site, platform, chromium):
    with serving(sqlite_site, platform), chromium.new_context(ignore_https_errors=True) as context:
        yield context


def launched(page, platform, hint, way="window"):
    page.goto(f"{platform.url}/{way}?hint={hint}")
    view = page.frame_locator("iframe") if way == "frame" else page
    expect(view.get_by_role("button", name="Sign out")).to_be_visible()
    return view


def test_nothing_of_the_last_person_stays_in_the_history_or_in_another_tab(profile, platform):
    page, other_tab = profile.new_page(), profile.new_page()
    launched(other_tab, platform, TINA)
    launched(page, platform, TINA).get_by_role("link", name="Students", exact=True).click()
    expect(page.locator("h1")).to_have_text("Who is behind?")
    launched(page, platform, ALICE)
    page.go_back()
    expect(page.locator("h1")).to_have_text("Somebody else has signed in in this browser")
    # A browser without a screen never hides a tab, so the page is told that it is back in view.
    other_tab.evaluate("() => document.dispatchEvent(new Event('visibilitychange'))")
    expect(other_tab.locator("h1")).to_have_text("Somebody else has signed in in this browser")


def test_signing_out_in_an_older_tab_ends_the_frames_and_the_windows(profile, platform):
    older, newer = profile.new_page(), profile.new_page()
    frame = launched(older, platform, ALICE, "frame")
    launched(newer, platform, ALICE, "frame")
    launched(newer, platform, ALICE)
    frame.get_by_role("button", name="Sign out").click()
    expect(frame.locator("h1")).to_have_text("You are signed out")
    newer.reload()
    expect(newer.locator("h1")).to_have_text("You are signed out")
