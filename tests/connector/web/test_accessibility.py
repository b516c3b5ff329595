"""axe-core on every page: each route that a browser can get, and each template."""

from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from lector.connector.access.links import make_admin_link
from lector.connector.access.platforms import registration_address
from lector.connector.config.clock import system_clock
from lector.connector.web import rendering
from lector.scoring.reading.events import DAY
from tests.connector.lms import parsed
from tests.connector.site import sitting
from tests.connector.web.served import Served, add_sample
from tests.connector.web.test_quizzes import answer as quiz_answer
from tests.connector.web.test_quizzes import match
from tests.services.install import Missing, installed

expect.set_options(timeout=30_000)

WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
FRAMES = {"base.html", "course.html"}
SCREENS = {
    "en": {"width": 1100, "height": 650},
    "ja": {"width": 320, "height": 640},
}
# What stands for each parameter of a route. A route with a new one fails until it is here.
PARAMETERS = {"course": 1, "number": 1, "page": 1, "last": 1, "revision": 1, "index": 0, "table": "topics"}
PARAMETERS |= {"name": "questions"}


@pytest.fixture
def axe():
    try:
        return (installed("axe") / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")
    except Missing as missing:
        pytest.skip(str(missing))


class Audit:
    """Collects faults by the page's address, and the names of the templates that it has audited."""

    def __init__(self, axe, monkeypatch):
        self.faults, self.templates, self._axe = [], set(), axe
        load = rendering._TEMPLATES.get_template

        def noting(name, parent=None, *more):
            if parent is None and "/" not in name:
                self._rendered = name
            return load(name, parent, *more)

        monkeypatch.setattr(rendering._TEMPLATES, "get_template", noting)

    def __call__(self, page):
        self.templates.add(self._rendered)
        if not page.evaluate("() => 'axe' in window"):
            page.evaluate(self._axe)
        options = {"runOnly": WCAG_22_AA, "resultTypes": ["violations"], "preload": False}
        found = page.evaluate("async (options) => (await axe.run(options)).violations", options)
        self.faults += [
            f"{page.url} {rule['id']} {node['target']} {node['failureSummary']}"
            for rule in found
            for node in rule["nodes"]
        ]
        # axe has no rule for reflow.
        if page.evaluate("() => document.documentElement.scrollWidth > innerWidth"):
            self.faults.append(f"{page.url} scrolls sideways")


@pytest.fixture
def audit(axe, monkeypatch):
    return Audit(axe, monkeypatch)


@pytest.fixture
def served(sqlite_site, recorded_platform):
    site, platform = sqlite_site, recorded_platform
    add_sample(site, "01-recursion.md", "05-graphs.pdf")
    site.describe(f'id = "{platform.url}/course/view.php?id=2"\n')
    with Served(site, lti=platform.settings) as running:
        platform.tool, yesterday = running.address, system_clock() - DAY
        site.process(
            *(sitting(f"s{n}", "01-recursion.md", yesterday, [20 * n * n, 60, 5]) for n in range(1, 7))
        )
        course = SimpleNamespace(course=lambda number: f"{platform.url}/course/view.php?id={number}")
        site.process(parsed(site, [quiz_answer(course, f"s{n}", 1, n > 3) for n in range(1, 7)]))
        match(site)
        yield running


def addresses(app, role):
    """This role's addresses in the route table. Those outside a course count as the administrator's."""
    for path, methods in app._app.openapi()["paths"].items():
        if "get" in methods:
            address = path.format(role=role, **PARAMETERS)
            owner = address.split("/")[1]
            if role == (owner if owner in ("student", "teacher") else "admin"):
                yield address


def walk(page, served, role, audit):
    for address in addresses(served.app, role):
        url = f"{served.address}{address}?q=graph"
        reply = page.request.get(url)
        # A refusal is the notice, which the routes outside a course also give.
        if reply.headers.get("content-type", "").startswith("text/html") and (reply.ok or role == "admin"):
            page.goto(url)
            audit(page)


@pytest.mark.filterwarnings("ignore:Duplicate Operation ID")
@pytest.mark.parametrize("language", SCREENS)
def test_no_page_has_a_fault(served, recorded_platform, chromium, audit, monkeypatch, language):
    platform, store, settings = recorded_platform, served.site.store, served.site.settings
    with served.signed_in(chromium, viewport=SCREENS[language], locale=language) as page:
        walk(page, served, "student", audit)
        page.goto(served.link(None))
        walk(page, served, "teacher", audit)
        for opened in ("slides?deck=1", "heat?deck=1"):
            page.goto(f"{served.address}/teacher/1/{opened}")
            audit(page)
        page.goto(f"{served.address}/teacher/1/quizzes")
        for part in ("units", "questions"):
            page.goto(page.locator(f"a[href*='quizzes/{part}/']").first.evaluate("(link) => link.href"))
            audit(page)

        login = platform.login_fields("3,Instructor,2")
        page.goto(f"{served.address}/lti/login?{urlencode(login)}&tried=1")
        audit(page)

        answer = platform.answer
        monkeypatch.setattr(platform, "answer", lambda asked: answer(asked, **platform.deep_linking_claims()))
        page.goto(f"{platform.url}/window?hint=3,Instructor,2")
        page.wait_for_url("**/select?*")
        audit(page)
        page.route("**/selected.js", lambda route: route.abort())
        page.locator("[name=choice]").first.check()
        with page.expect_navigation():
            page.locator("button.primary").click()
        audit(page)
        page.goto(f"{served.address}/teacher/1/uploads")
        audit(page)

        page.goto(f"{registration_address(store, settings, 1)}&{urlencode(platform.registration_query())}")
        audit(page)
        page.goto(make_admin_link(store, settings, 1))
        walk(page, served, "admin", audit)

    assert not audit.faults, "\n".join(audit.faults)
    templates = {path.name for path in Path(rendering.__file__).with_name("templates").glob("*.html")}
    assert audit.templates == templates - FRAMES


@pytest.mark.parametrize(
    "viewport", [*SCREENS.values(), {"width": 740, "height": 340}], ids=lambda size: str(size["width"])
)
def test_the_reader_has_no_fault_with_its_panels_open(served, chromium, audit, viewport):
    with served.signed_in(chromium, viewport=viewport) as page:
        page.goto(f"{page.home}decks/1?page=3")
        expect(page.locator(".slide pre")).to_be_visible()
        audit(page)
        page.goto(f"{page.home}decks/2?page=2")
        expect(page.locator(".slide img")).to_be_visible()
        for key in "tc?/":
            page.keyboard.press(key)
            if key == "/":
                page.keyboard.type("graph")
                expect(page.locator("#search a").first).to_be_visible()
            audit(page)
            page.keyboard.press("Escape")
        for action in ("menu", "recorded"):
            page.locator(f"[data-action={action}]").last.click()
            audit(page)
        page.keyboard.press("Escape")
        for toggle in page.locator(".reader-bar [aria-expanded]:not([data-action])").all():
            toggle.click()
        page.route("**/*.webp*", lambda route: route.fulfill(status=409))
        page.locator("#reader").press("End")
        expect(page.get_by_role("button", name="Try again")).to_be_visible()
        audit(page)
    assert not audit.faults, "\n".join(audit.faults)


def test_the_audit_finds_a_fault(served, chromium, audit):
    with served.signed_in(chromium) as page:
        page.evaluate("() => document.querySelector('main').append(document.createElement('button'))")
        audit(page)
    assert any("button-name" in fault for fault in audit.faults)
