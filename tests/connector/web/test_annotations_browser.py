"""A student annotates slides in Chromium."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from lector.connector.store.schema.annotations import annotations
from tests.adapters.documents.files import slide, write_pdf
from tests.connector.web.served import Served
from tests.connector.web.test_accessibility import audit, axe  # noqa: F401
from tests.services.server import wait_for

expect.set_options(timeout=30_000)

STACKS = "# Stacks\n\nA push adds an item.\n\n- A **pop** removes an item.\n- A peek does not.\n\n$x^2$"
NOTE = "<i>Why</i> not\na queue? なぜ"
SELECT = (
    """(item) => getSelection().setBaseAndExtent(item.firstChild, 0, item.lastChild, item.lastChild.length)"""
)


@pytest.fixture
def served(sqlite_site):
    sqlite_site.deck("a.md", []).write_text(f"{STACKS}\n\n---\n\n# Queues")
    write_pdf(sqlite_site.courses / "c/b.pdf", [slide("Heaps", ["A heap keeps its least key on top."])])
    with Served(sqlite_site) as running:
        yield running


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def saved(served, *expected):
    def rows():
        with served.site.store.read() as db:
            found = db.execute(select(annotations).order_by("made_us"))
            return [(row.kind, row.note or row.quote) for row in found]

    wait_for(lambda: rows() == list(expected))


def marked(page):
    return "".join(page.locator("mark.highlighted").all_text_contents())


def test_annotations_survive_an_outage_a_reload_and_a_revision(served, chromium, audit):  # noqa: F811
    with served.signed_in(chromium) as page:
        page.goto(f"{page.home}decks/1")
        item = page.locator(".slide li").first
        item.evaluate(SELECT)
        button(page, "Highlight").click()
        assert marked(page) == "A pop removes an item."
        button(page, "I don't get this").press("Enter")
        expect(button(page, "I don't get this")).to_have_attribute("aria-pressed", "true")
        first = [("highlight", "A pop removes an item."), ("stuck", "")]
        saved(served, *first)

        button(page, "My notes").press("Enter")
        button(page, "Add a note").first.press("Enter")
        page.keyboard.type(NOTE)
        page.route("**/student/*/annotations/*", lambda route: route.abort())
        page.reload()
        expect(page.get_by_label("Note on slide 1")).to_have_value(NOTE)
        button(page, "Save").click()
        expect(page.get_by_text("could not be saved yet").first).to_be_visible()
        audit(page)

        served.site.deck("a.md", []).write_text(f"# Welcome\n\n---\n\n{STACKS}\n\nMore.\n\n---\n\n# Queues")
        served.site.refresh()
        page.reload()
        expect(page.get_by_text("could not be saved yet").first).to_be_visible()
        page.unroute("**/student/*/annotations/*")
        saved(served, *first, ("note", NOTE))

        page.goto(page.home)
        expect(page.locator("#annotations .written")).to_have_text(NOTE)
        audit(page)
        page.locator("#annotations a").first.click()
        expect(page.locator("#page")).to_have_value("2")
        expect(page.locator("mark.highlighted")).to_have_count(3)
        button(page, "My notes").click()
        button(page, "Edit").click()
        page.keyboard.type("!")
        page.keyboard.press("Control+Enter")
        saved(served, *first, ("note", f"{NOTE}!"))
        button(page, "Remove").first.press("Enter")
        assert marked(page) == ""
        button(page, "Undo").press("Enter")
        saved(served, first[1], ("note", f"{NOTE}!"), first[0])
    assert audit.faults == []


def test_a_line_of_a_picture_is_highlighted_on_a_phone_and_grows_with_it(served, chromium, audit):  # noqa: F811
    phone = {"has_touch": True, "is_mobile": True, "viewport": {"width": 375, "height": 667}}
    with served.signed_in(chromium, locale="ja", **phone) as page:
        page.goto(f"{page.home}decks/2")
        expect(page.locator(".slide img")).to_be_visible()
        button(page, "ブックマーク").tap()
        button(page, "ハイライト").tap()
        page.locator("#annotation-picker select").select_option(index=1)
        button(page, "この行をハイライト").tap()
        saved(served, ("bookmark", ""), ("highlight", "A heap keeps its least key on top."))
        audit(page)
        mark, picture = page.locator("mark.highlighted").first, page.locator(".slide img")
        before = [one.bounding_box()["width"] for one in (mark, picture)]
        page.locator("[data-action=zoom_in]").tap()
        after = [one.bounding_box()["width"] for one in (mark, picture)]
        assert after[0] / before[0] == pytest.approx(after[1] / before[1], rel=0.02) != 1
    assert audit.faults == []
