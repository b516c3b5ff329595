"""The outline's editor and the prerequisite graph on a phone."""

from itertools import product

from playwright.sync_api import expect

from lector.connector.analytics.prerequisites import unit_graph
from lector.connector.store.queries.courses import find_course
from tests.connector.web.served import SAMPLE, Served, add_sample
from tests.connector.web.test_accessibility import audit, axe  # noqa: F401 (fixtures)

PHONE = {"width": 360, "height": 640}
HEIGHT = "() => document.documentElement.scrollHeight"


def test_a_course_of_500_slides_is_edited_in_a_few_screens(sqlite_site, chromium, audit):  # noqa: F811
    names = ["".join(parts).title() + "tron" for parts in product("bdfgklmnpr", "aeiou", "bdgklmnp")]
    for deck in range(10):
        sqlite_site.deck(f"week-{deck}.md", (names + names)[50 * deck :][:50])
    with Served(sqlite_site) as served, served.signed_in(chromium, None, viewport=PHONE) as page:
        page.get_by_role("link", name="Outline").click()
        expect(page.locator("#topics h2")).to_have_text("Topics 400")
        assert page.evaluate(HEIGHT) < 3 * PHONE["height"]

        page.get_by_role("searchbox").fill(names[160].lower())
        page.keyboard.press("Enter")
        page.get_by_role("checkbox", name=names[160]).check()
        page.get_by_role("button", name="Hide").click()
        expect(page.locator("#topics li")).to_have_count(0)
        page.get_by_role("status").get_by_role("button", name="Undo").click()
        expect(page.locator("#topics li")).to_have_count(1)

        page.locator("#units li a").click()
        page.get_by_label("Name of the unit").fill("W" * 200)
        page.keyboard.press("Enter")
        expect(page.locator("#unit h2")).to_have_text("W" * 200)
        audit(page)
        page.get_by_role("link", name="日本語").click()
        page.locator("#topics li a").first.click()
        expect(page.get_by_label("トピックの名前")).to_be_visible()
        audit(page)
    assert not audit.faults, "\n".join(audit.faults)
    sqlite_site.refresh()
    (renamed,) = [unit for unit in sqlite_site.units() if unit.name == "W" * 200]
    assert (renamed.deck.name, renamed.first_page <= 11 <= renamed.last_page) == ("week-3.md", True)


def test_the_graph_draws_every_edge_with_labels_that_can_be_read(sqlite_site, chromium, audit):  # noqa: F811
    add_sample(sqlite_site, *(path.name for path in SAMPLE.iterdir() if path.name.endswith(".md")))
    with (
        Served(sqlite_site, model={"method": "tfidf"}) as served,
        served.signed_in(chromium, None, viewport=PHONE) as page,
    ):
        with sqlite_site.store.read() as db:
            edges = unit_graph(db, find_course(db, None))
        page.goto(f"{page.home}prerequisites")
        rows = page.locator(".lanes li").evaluate_all(
            """(rows) => rows.map((row) => ({
                name: row.querySelector("a").textContent,
                before: [...row.querySelectorAll("p")].map((p) => p.textContent.replace("Builds on ", "")),
                arrows: row.querySelectorAll("svg > path:not(.gap)").length,
                pixels: parseFloat(getComputedStyle(row.querySelector("span")).fontSize),
                gap: row.offsetHeight - row.querySelector("svg").clientHeight,
            }))"""
        )
        page.locator(".lanes li a").first.click()
        expect(page.locator(":target a").first).to_have_text(rows[0]["name"])
        audit(page)
        deck = min(edge.prerequisite.deck for edge in edges)
        touching = [edge for edge in edges if deck in (edge.prerequisite.deck, edge.unit.deck)]
        expect(page.locator(".lanes li p a")).to_have_count(len(touching))
    assert not audit.faults, "\n".join(audit.faults)
    drawn = sorted((before, row["name"]) for row in rows for before in row["before"])
    assert drawn == sorted((edge.prerequisite.name, edge.unit.name) for edge in edges)
    assert all((row["arrows"], row["gap"]) == (len(row["before"]), 0) and row["pixels"] >= 13 for row in rows)
