"""What a student sees in the reader, and how they get around in it, in Chromium."""

import re
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.adapters.documents.files import slide, write_pdf
from tests.adapters.documents.office_files import libreoffice, write_lecture  # noqa: F401
from tests.adapters.documents.test_h5p import element
from tests.adapters.documents.test_h5p import write as write_h5p
from tests.connector.site import Site
from tests.connector.web.served import Served, add_sample

expect.set_options(timeout=30_000)

PICTURE = re.compile(r"/(\d+)\.webp\?width=(\d+)&priority=(\w+)")
PHONE = {"has_touch": True, "is_mobile": True}
UPRIGHT, ON_ITS_SIDE = {"width": 375, "height": 667}, {"width": 740, "height": 340}
# Pages that differ only by a number would be taken for headers.
TITLES = [f"{kind} {name}" for kind in ("Small", "Large", "Empty") for name in "ABCDEFGHIJKLM"]
LONG = "# Long\n\n" + "\n\n".join(f"Line {n}" for n in range(60))
CODE = "# Code\n\n```python\ndef f():\n    return 1\n```\n\n$x^2$\n\n| a | b |\n|---|---|\n| 1 | 2 |"
LISTEN = """window.seen = [];
for (const name of ["slide-shown", "slide-hidden"])
    document.addEventListener(name, ({ detail }) => seen.push(detail?.page ?? "hidden"));"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    with Site(folder, str(folder / "lector.db")) as site:
        add_sample(site, "05-graphs.pdf")
        course = site.courses / "c"
        write_pdf(course / "many.pdf", [slide(title, [f"All about {title}."]) for title in TITLES])
        write_pdf(course / "portrait.pdf", [slide("Queues"), slide("Stacks")], page_entries="/Rotate 90")
        links = "".join(
            f"<</Type/Annot/Subtype/Link/Rect [{left} 54 {left + 72} 108]{target}>>"
            for left, target in ((72, "/A <</S/URI/URI (https://example.org/)>>"), (300, "/Dest [6 0 R/Fit]"))
        )
        write_pdf(course / "links.pdf", [slide("Heaps"), slide("Tries")], page_entries=f"/Annots [{links}]")
        (course / "text.md").write_text(f"{LONG}\n\n---\n\n{LONG}\n\n---\n\n{CODE}")
        tasks = [element(0, text="<h2>Sorting</h2>"), element(0, "H5P.Blanks 1.14", text="Fill in the gap")]
        package = write_h5p(course, {"presentation": {"slides": [{"elements": [one]} for one in tasks]}})
        package.rename(course / "with-tasks.h5p")
        with Served(site) as running:
            yield running


@pytest.fixture
def reading(served, chromium, request):
    """Opens a deck as a student who has read nothing. `page.pictures` lists the pictures asked for."""

    @contextmanager
    def opened(deck, before=lambda page: None, **options):
        with served.signed_in(chromium, request.node.name, **options) as page:
            page.add_init_script(LISTEN)
            page.goto(f"{page.home}decks")
            address = page.locator(".shelf a", has_text=deck).get_attribute("href")
            page.goto("about:blank")
            page.pictures = []
            page.on("request", lambda asked: page.pictures.extend(PICTURE.findall(asked.url)))
            before(page)
            page.goto(served.address + address)
            yield page

    return opened


def shown(page, number):
    """Waits until this page is really on screen."""
    for _ in range(600):
        if page.evaluate("() => seen.at(-1)") == number:
            return
        page.wait_for_timeout(50)
    pytest.fail(f"page {number} was not shown: {page.evaluate('() => seen')}")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def box(page, selector=".slide"):
    return page.locator(selector).bounding_box()


def touch(page, *steps, **more):
    """Each step lists the fingers' positions."""
    session = page.context.new_cdp_session(page)
    for at, fingers in enumerate((*steps, [])):
        kind = "touchStart" if at == 0 else "touchMove" if fingers else "touchEnd"
        points = [{"x": x, "y": y} for x, y in fingers]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, **more})


def test_the_slide_fills_a_frame_of_moodles_size(reading):
    with reading("many", viewport={"width": 830, "height": 560}) as page:
        shown(page, 1)
        expect(page.get_by_text("Your reading here is recorded.")).to_be_visible()
        press(page, "ArrowRight")
        shown(page, 2)
        assert box(page)["height"] > 510
        expect(page).to_have_url(re.compile(r"\?page=2$"))
        page.reload()
        shown(page, 2)
        expect(page.get_by_text("Your reading here is recorded.")).to_be_hidden()
        press(page, "f")
        expect(button(page, "Full screen")).to_have_attribute("aria-pressed", "true")


def test_a_loading_slide_has_a_sign_and_is_not_shown(reading):
    held = []
    with reading("many", lambda page: page.route("**/1.webp*", lambda route: held.append(route))) as page:
        with page.expect_response("**/1.json*"):
            page.reload()
        expect(page.get_by_text("Loading the slide")).to_be_visible()
        assert page.evaluate("() => seen") == ["hidden"]
        held[-1].continue_()
        shown(page, 1)
        expect(page.get_by_text("Loading the slide")).to_be_hidden()


def test_the_page_in_view_comes_first_and_flicking_asks_for_none_of_those_passed(reading):
    with reading("many", lambda page: page.clock.install()) as page:
        with page.expect_response("**/3.webp*"):
            shown(page, 1)
        assert [(n, why) for n, _, why in page.pictures] == [("1", "view"), ("2", "ahead"), ("3", "ahead")]
        page.clock.pause_at(page.evaluate("() => Date.now()") / 1000 + 60)
        for _ in range(38):
            press(page, "ArrowRight")
            page.clock.run_for(100)
        page.clock.resume()
        shown(page, 39)
        assert [n for n, _, why in page.pictures if why == "view"] == ["1", "39"]
        assert {n for n, _, _ in page.pictures} <= {"1", "2", "3", "37", "38", "39"}


def test_a_typed_number_then_the_arrow_keys(reading):
    with reading("many") as page:
        page.get_by_label("Slide number").fill("７")
        press(page, "Enter")
        shown(page, 7)
        press(page, "ArrowRight")
        shown(page, 8)
        press(page, "2", "0", "ArrowLeft")
        shown(page, 19)
        expect(page.locator("#announcer")).to_have_text("Slide 19 of 39 Large F")
        for typed, number in (("many", 19), ("999", 39), ("-3", 1)):
            page.get_by_label("Slide number").fill(typed)
            press(page, "Enter")
            expect(page.get_by_label("Slide number")).to_have_value(str(number))


@pytest.mark.parametrize("key", ["PageDown", "Space"])
def test_a_long_slide_scrolls_before_it_turns_and_the_next_starts_at_its_top(reading, key):
    with reading("text") as page:
        shown(page, 1)
        stage, last = page.locator(".stage"), page.get_by_text("Line 59")
        while not stage.evaluate("box => box.scrollTop + box.clientHeight >= box.scrollHeight - 1"):
            press(page, key)
            assert page.locator("#page").input_value() == "1"
        expect(last).to_be_in_viewport()
        press(page, key)
        shown(page, 2)
        assert stage.evaluate("box => box.scrollTop") == 0
        expect(last).not_to_be_in_viewport()


def test_markdown_keeps_its_code_formulas_and_tables(reading):
    with reading("text") as page:
        press(page, "End")
        shown(page, 3)
        assert page.locator(".slide pre").inner_text().startswith("def f():\n    return 1")
        colour = "one => getComputedStyle(one).color"
        assert page.get_by_text("def", exact=True).evaluate(colour) != page.locator("pre").evaluate(colour)
        expect(page.locator(".slide msup")).to_be_visible()
        expect(page.locator(".slide").get_by_role("cell")).to_have_text(["1", "2"])


def test_a_phone_without_a_network_is_told_that_the_picture_is_missing(reading):
    with reading("many", viewport=UPRIGHT, **PHONE) as page:
        with page.expect_response("**/3.webp*"):
            shown(page, 1)
        assert (box(page)["width"], page.evaluate("() => document.documentElement.scrollWidth")) == (375, 375)
        page.context.set_offline(True)
        for number in (2, 3, 4):
            touch(page, [(300, 300)], [(100, 300)])
            expect(page.locator("#page")).to_have_value(str(number))
        expect(page.get_by_text("picture is missing, because there is no connection")).to_be_visible()
        expect(page.get_by_role("heading", name="Small D")).to_be_in_viewport(ratio=1)
        expect(page.get_by_text("All about Small D.")).to_be_in_viewport(ratio=1)
        assert page.evaluate("() => seen.at(-1)") == "hidden"
        page.context.set_offline(False)
        shown(page, 4)
        expect(page.locator(".slide img")).to_be_visible()


def test_a_phone_on_its_side_gives_the_slide_its_whole_height(reading):
    with reading("many", viewport=ON_ITS_SIDE, **PHONE) as page:
        button(page, "Next slide").tap()
        shown(page, 2)
        assert box(page)["height"] >= ON_ITS_SIDE["height"] - 1
        for control in page.locator(".reader-bar :is(a, button, input):visible").all():
            expect(control).to_be_in_viewport(ratio=1)


def test_a_pinch_zooms_and_a_swipe_then_pans(reading):
    with reading("many", viewport=UPRIGHT, **PHONE) as page:
        shown(page, 1)
        touch(page, [(150, 300), (230, 300)], [(130, 300), (250, 300)], [(110, 300), (270, 300)])
        expect(page.locator(".slide")).to_have_css("width", re.compile(r"^7[45]\d"))
        left = box(page)["x"]
        touch(page, [(250, 300)], [(200, 300)], [(150, 300)])
        assert box(page)["x"] < left
        assert page.locator("#page").input_value() == "1"


def test_a_double_tap_zooms_in_and_out(reading):
    with reading("many", viewport=UPRIGHT, **PHONE) as page:
        shown(page, 1)
        for width in ("937px", "375px"):
            now = time.time()
            for moment in (now, now + 0.1):
                touch(page, [(200, 330)], timestamp=moment)
            expect(page.locator(".slide")).to_have_css("width", width)


def test_the_wheel_turns_and_the_text_can_take_the_pictures_place(reading):
    with reading("many") as page:
        shown(page, 1)
        page.locator(".slide").hover()
        page.mouse.wheel(0, 100)
        shown(page, 2)
        button(page, "Menu").click()
        page.get_by_label("Show as text").check()
        press(page, "Escape")
        expect(page.get_by_text("All about Small B.")).to_be_in_viewport(ratio=1)
        expect(page.locator(".slide img")).to_have_count(0)


@pytest.mark.parametrize(
    ("status", "words"), [(503, "because the server is busy"), (500, "because it could not be loaded")]
)
def test_a_refused_picture_is_explained_and_can_be_tried_again(reading, status, words):
    def refuse(page):
        page.route("**/*.webp*", lambda route: route.fulfill(status=status, headers={"Retry-After": "600"}))

    with reading("many", refuse) as page:
        expect(page.get_by_text(words)).to_be_visible()
        expect(page.get_by_text("All about Small A.")).to_be_in_viewport(ratio=1)
        page.unroute_all()
        button(page, "Try again").click()
        shown(page, 1)
        expect(page.get_by_text(words)).to_be_hidden()


def test_a_busy_server_is_asked_again_unbidden(reading):
    def refuse_once(page):
        page.route(
            "**/1.webp*", lambda route: route.fulfill(status=503, headers={"Retry-After": "1"}), times=1
        )

    with reading("many", refuse_once) as page:
        shown(page, 1)
        assert [n for n, _, why in page.pictures if why == "view"] == ["1", "1"]


def test_pictures_that_cannot_be_made_give_way_to_the_text(reading):
    with reading("many", lambda page: page.route("**/*.webp*", lambda to: to.fulfill(status=422))) as page:
        shown(page, 1)
        expect(page.get_by_text("Text only")).to_be_visible()
        expect(page.get_by_text("All about Small A.")).to_be_in_viewport(ratio=1)


def test_a_revision_that_is_gone_offers_a_reload(reading):
    with reading("many", lambda page: page.route("**/*.webp*", lambda to: to.fulfill(status=409))) as page:
        expect(page.get_by_text("Your teacher has changed these slides.")).to_be_visible()
        page.unroute_all()
        with page.expect_navigation():
            button(page, "Reload").click()
        shown(page, 1)


def test_a_reload_for_a_new_revision_stays_on_the_slide(sqlite_site, chromium):
    sqlite_site.deck("a.md", ["Queues", "Stacks", "Heaps"])
    with Served(sqlite_site) as served, served.signed_in(chromium) as page:
        page.goto(f"{page.home}decks/1?page=2")
        expect(page.locator(".slide")).to_have_text("Stacks")
        sqlite_site.deck("a.md", ["One", "Two", "Three", "Queues", "Stacks", "Heaps"])
        sqlite_site.refresh()
        press(page, "ArrowRight")
        expect(page.locator(".slide")).to_have_text("Heaps")
        button(page, "Reload").click()
        expect(page.locator("#page")).to_have_value("6")
        expect(page.locator(".slide")).to_have_text("Heaps")


def test_zooming_fetches_a_sharper_picture_and_a_portrait_page_fits_the_width(reading):
    with reading("many", viewport={"width": 800, "height": 600}) as page:
        shown(page, 1)
        fitted = box(page)["width"]
        expect(page.locator(".slide img")).to_have_js_property("naturalWidth", 1000)
        press(page, "+", "+")
        button(page, "Zoom in").click()
        assert box(page)["width"] == pytest.approx(fitted * 1.25**3, abs=2)
        expect(page.locator(".slide img")).to_have_js_property("naturalWidth", 1600)
        button(page, "Fit the page").click()
        assert box(page)["width"] == fitted
    with reading("portrait", viewport={"width": 800, "height": 600}, device_scale_factor=2) as page:
        shown(page, 1)
        assert box(page)["width"] > 780
        expect(page.locator(".slide img")).to_have_js_property("naturalWidth", 1600)


def test_text_is_selected_where_it_is_drawn_and_links_work(reading):
    with reading("links") as page:
        shown(page, 1)
        whole = box(page)
        scale = whole["width"] / 720
        # "Queues keep their order." starts at 50 points, and its second word at 124.
        page.mouse.dblclick(whole["x"] + 145 * scale, whole["y"] + 174 * scale)
        assert page.evaluate("() => getSelection().toString().trim()") == "keep"
        assert page.locator(".slide").aria_snapshot().count("Queues keep their order.") == 1
        outward = page.get_by_role("link", name="https://example.org/")
        assert (outward.get_attribute("target"), outward.get_attribute("rel")) == (
            "_blank",
            "noopener noreferrer",
        )
        page.get_by_role("link", name="Slide 2 of 2").click()
        shown(page, 2)
        assert page.evaluate("() => seen[1]") == 1, "the page was not loaded again"


def test_thumbnails_contents_search_and_the_menu_by_keyboard_alone(reading):
    with reading("many") as page:
        shown(page, 1)
        assert "thumbnail" not in {why for _, _, why in page.pictures}
        press(page, "t", "ArrowDown", "ArrowDown", "Enter")
        shown(page, 3)
        expect(page.locator("#thumbnails [aria-current=true] img")).to_be_visible()
        assert max(int(n) for n, _, why in page.pictures if why == "thumbnail") < 10
        press(page, "Escape", "c", "ArrowDown", "Enter")
        shown(page, 4)
        press(page, "Escape", "?")
        expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
        press(page, "ArrowRight", "Escape", "Control+f")
        page.keyboard.type("Dijkstra")
        press(page, "ArrowLeft", "Home")
        expect(page.locator("#search mark").first).to_have_text("Dijkstra")
        assert page.locator("#page").input_value() == "4"
        press(page, "Tab", "Enter")
        expect(page.get_by_role("heading", level=1)).to_contain_text("graphs")
        expect(page.locator(".slide")).to_contain_text("Dijkstra")
        expect(page.locator("#search mark").first).to_have_text("Dijkstra")
        marked = """() => [...CSS.highlights.get("found") ?? []].map(
            (range) => range.startContainer.data.slice(range.startOffset, range.endOffset))"""
        assert set(page.evaluate(marked)) == {"Dijkstra"}
        button(page, "Menu").press("Enter")
        page.get_by_role("link", name="日本語").press("Enter")
        expect(page.locator(".slide")).to_contain_text("Dijkstra")
        button(page, "メニュー").press("Enter")
        button(page, "記録される内容").last.press("Enter")
        expect(page.get_by_role("dialog", name="記録される内容")).to_contain_text("時刻とページ")


def test_a_deck_resumes_where_the_student_stopped(reading):
    with reading("many") as page:
        shown(page, 1)
        press(page, "5", "Enter")
        shown(page, 5)
        page.get_by_role("link", name="All decks").click()
        deadline = time.monotonic() + 30
        while not page.get_by_text("Continue at slide 5").count() and time.monotonic() < deadline:
            page.wait_for_timeout(200)
            page.reload()
        page.get_by_text("Continue at slide 5").click()
        expect(page.get_by_text("You stopped at slide 5.")).to_be_visible()
        shown(page, 5)
        button(page, "Go to the start").click()
        shown(page, 1)


@pytest.mark.usefixtures("libreoffice")
def test_a_hidden_slide_is_skipped(sqlite_site, chromium):
    sqlite_site.describe("")
    write_lecture(sqlite_site.courses / "c/lecture.pptx")
    with Served(sqlite_site) as served, served.signed_in(chromium) as page:
        page.goto(f"{page.home}decks/1")
        press(page, "ArrowRight")
        expect(page.locator(".drawn")).to_contain_text("Stacks", timeout=120_000)
        assert page.locator("#page").input_value() == "3"
        assert page.locator("#thumbnails a").evaluate_all("all => all.map(a => a.dataset.page)") == list(
            "134"
        )


def test_the_menu_offers_the_pdf_once_the_teacher_allows_it(served, reading, chromium):
    with reading("graphs") as page, served.signed_in(chromium, None, viewport=UPRIGHT) as teacher:
        expect(page.get_by_text("Download the PDF")).to_have_count(0)
        teacher.goto(f"{teacher.home}decks")
        with teacher.expect_navigation():
            teacher.get_by_role("button", name=re.compile("Allow download.*graphs")).click()
        page.reload()
        button(page, "Menu").click()
        with page.expect_download() as started:
            page.get_by_text("Download the PDF").click()
        assert started.value.path().read_bytes().startswith(b"%PDF")


def test_a_slide_with_a_task_says_that_it_cannot_be_answered(reading):
    with reading("Sorting") as page:
        shown(page, 1)
        expect(page.locator(".slide")).to_have_text("Sorting")
        page.keyboard.press("ArrowRight")
        shown(page, 2)
        expect(page.locator(".slide .text")).to_have_text("Fill in the gap")
        expect(page.locator(".slide")).to_contain_text("You cannot answer it here.")
