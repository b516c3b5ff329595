"""`lector serve` as a process, launched from the test platform in a real browser."""

import shutil
import time
from contextlib import contextmanager
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from tests.connector.running import Running, settings_of
from tests.connector.site import told
from tests.services.platform import CLAIM, DEEP_LINKING, verified
from tests.services.server import LOOPBACK, free_port, self_signed

expect.set_options(timeout=30_000)


@contextmanager
def serving(site, platform, **more):
    """Over HTTPS, on one course with the sample's PDF deck."""
    site.describe(f'id = "{platform.url}/course/view.php?id=2"\n')
    shutil.copyfile(files("lector.connector") / "sample/course/05-graphs.pdf", site.courses / "c/graphs.pdf")
    port, (certificate, key) = free_port(), self_signed(site.folder)
    platform.tool = f"https://{LOOPBACK}:{port}"
    web = {"url": platform.tool, "port": port, "certificate": certificate, "private_key": key}
    with Running(settings_of(site, web=web, lti=platform.settings, **more), command="serve") as service:
        service.wait_for(lambda: service.logged("New matrix"))
        yield service


def open_reader(view):
    view.get_by_role("link", name="Slides", exact=True).click()
    view.get_by_role("link", name="graphs.pdf").click()
    expect(view.locator("#reader")).to_be_focused()


def wait_until_fetched(page, *paths):
    fetched = "(path) => performance.getEntries().some(({ name }) => name.includes(path))"
    for path in paths:
        page.wait_for_function(fetched, arg=path)


def page_seconds(site):
    return {key[2]: seconds for key, seconds in site.slide_times().items()}


def verbs(statements):
    return [one["verb"]["id"].rpartition("/")[2] for one in statements if "studied" not in one["verb"]["id"]]


def test_three_slides_read_in_an_iframe_reach_the_teacher_and_the_lrs(
    sqlite_site, platform, chromium, lrs, validate
):
    site = sqlite_site
    with (
        serving(site, platform, lrs=lrs) as service,
        chromium.new_context(ignore_https_errors=True) as context,
    ):
        page, asked = context.new_page(), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{platform.url}/frame?hint=4711,Learner,2")
        frame = page.frame_locator("iframe")
        open_reader(frame)
        expect(frame.get_by_role("button", name="What is recorded")).to_be_visible()
        expect(frame.locator(".slide:visible img")).not_to_have_js_property("naturalWidth", 0)
        wait_until_fetched(page.frames[-1], "/2.webp", "/3.webp", "/1-16.json")
        moments = []
        for dwell in (1, 2, 1.5):
            time.sleep(dwell)
            moments.append(time.monotonic())
            if len(moments) < 3:
                page.keyboard.press("ArrowRight")
        page.close()
        service.wait_for(lambda: len(page_seconds(site)) == 3)
        seconds = page_seconds(site)
        assert seconds[1] > 1
        assert [seconds[2], seconds[3]] == pytest.approx(
            [moments[1] - moments[0], moments[2] - moments[1]], abs=0.7
        )
        assert asked
        ours = (platform.url, platform.tool)
        assert [url for url in asked if not url.removeprefix("blob:").startswith(ours)] == []

        teacher = context.new_page()
        teacher.goto(f"{platform.url}/window?hint=9,Instructor,2")
        teacher.get_by_role("link", name="Each student").click()
        expect(teacher.get_by_role("link", name="4711")).to_be_visible()
        teacher.get_by_role("link", name="Slides", exact=True).click()
        teacher.locator("#strips").get_by_role("link", name="graphs.pdf").click()
        for card, number in enumerate((1, 2, 3)):
            expect(teacher.locator(".time").nth(card)).to_have_text(f"{round(seconds[number])} s")

        service.wait_for(lambda: site.to_tell() and told(lrs.statements())[0] == site.to_tell())
        sent = lrs.statements()
        assert sorted(verbs(sent)) == ["close", "open", "progressed", "progressed"]
        assert {tuple(sorted(one["actor"]["account"].values())) for one in sent} == {("4711", platform.url)}
        assert validate(site.statements()) == []
        assert service.stop() == 0
        assert "4711" not in "".join(entry["event"] + str(entry.get("route")) for entry in service.logged(""))


def test_a_phone_swipes_through_a_loss_of_network_with_no_kafka_and_no_lrs(sqlite_site, platform, chromium):
    site, phone = (
        sqlite_site,
        {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True},
    )
    with (
        serving(site, platform) as service,
        chromium.new_context(ignore_https_errors=True, **phone) as context,
    ):
        page = context.new_page()
        page.goto(f"{platform.url}/window?hint=7,Learner,2")
        open_reader(page)
        assert page.evaluate("() => document.documentElement.scrollWidth") == 375
        wait_until_fetched(page, "/2.webp", "/1-16.json")
        context.set_offline(True)
        y = page.locator(".stage").bounding_box()["y"] + 50
        touch = context.new_cdp_session(page)
        for kind, points in (("Start", [300]), ("Move", [100]), ("End", [])):
            event = {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": y} for x in points]}
            touch.send("Input.dispatchTouchEvent", event)
        expect(page.locator("#page")).to_have_value("2")
        assert "heading" in page.locator(".slide:visible").aria_snapshot()
        expect(page.get_by_text("Your reading is kept in this browser")).to_be_visible()
        # A browser without a screen never hides a tab, so the page is told that it is hidden.
        page.evaluate("""() => {
            Object.defineProperty(document, "visibilityState", { value: "hidden" });
            document.dispatchEvent(new Event("visibilitychange"));
        }""")
        assert site.statements() == []
        context.set_offline(False)
        service.wait_for(lambda: len(page_seconds(site)) == 2)
        assert verbs(site.statements()) == ["open", "progressed", "close"]


def test_a_teacher_uploads_by_keyboard_and_the_activity_opens_the_deck(
    sqlite_site, platform, chromium, monkeypatch
):
    site, answer = sqlite_site, platform.answer
    port, (certificate, key) = free_port(), self_signed(site.folder)
    platform.tool = f"https://{LOOPBACK}:{port}"
    web = {"url": platform.tool, "port": port, "certificate": certificate, "private_key": key}
    settings = settings_of(site, web=web, lti=platform.settings, materials={}, decks={"max_megabytes": 1})

    def launch(hint, claims):
        monkeypatch.setattr(platform, "answer", lambda asked: answer(asked, **claims))
        page.goto(f"{platform.url}/frame?hint={hint}")
        return page.frame_locator("iframe")

    with (
        Running(settings, command="serve") as service,
        chromium.new_context(ignore_https_errors=True) as context,
    ):
        service.wait_for(lambda: service.logged("Started"))
        page = context.new_page()
        picker = launch("3,Instructor,2", platform.deep_linking_claims())
        field = picker.get_by_label("Upload new slides")
        field.set_input_files({"name": "big.pdf", "mimeType": "application/pdf", "buffer": bytes(1_000_001)})
        expect(field).to_have_js_property("validationMessage", "Choose at most 50 files and 1 MB at a time.")
        field.set_input_files(str(files("lector.connector") / "sample/course/05-graphs.pdf"))
        field.focus()
        with page.expect_response(f"{platform.url}/mod/lti/contentitem_return.php"):
            for pressed in ("Tab", "Space", "Tab", "Enter"):
                page.keyboard.press(pressed)
        keys = context.request.get(f"{platform.tool}/lti/keys").json()
        claims = verified(platform.received["/mod/lti/contentitem_return.php"]["JWT"], keys)
        overview, deck = claims[f"{DEEP_LINKING}content_items"]
        assert (overview["title"], deck["title"]) == ("Reading overview", "05-graphs")

        reader = launch("4,Learner,2", {f"{CLAIM}custom": deck["custom"]})
        expect(reader.locator(".slide:visible img")).not_to_have_js_property("naturalWidth", 0)
