"""The pages in the test's own process, on two courses of the test platform."""

from urllib.parse import parse_qsl, urlsplit

from fastapi.testclient import TestClient

from lector.connector.config.clock import system_clock
from lector.connector.web.app import build_site
from lector.scoring.reading.events import DAY
from tests.connector.site import sitting

ADDRESS = "https://tool.example.org"


class Tool:
    """Course 2 has `a.md`, and course 3 has `b.md`."""

    def __init__(self, site, platform, **web):
        self.site, self.platform = site, platform
        platform.tool = ADDRESS
        site.configure(
            web={"url": ADDRESS, **web},
            lti=platform.settings,
            learners={
                "home_page": platform.url,
                "same_home_pages": {"https://lms.example.org": platform.url},
            },
        )
        for number, deck, titles in (
            (2, "a.md", ["Recursion", "Closures", "Monads"]),
            (3, "b.md", ["Sorting"]),
        ):
            site.deck(deck, titles, course=str(number))
            site.describe(f'id = "{self.course(number)}"\n', course=str(number))
        site.refresh()
        self.app = build_site(site.store, site.settings)

    def course(self, number):
        return f"{self.platform.url}/course/view.php?id={number}"

    def read(self, **seconds):
        """Each named student read `a.md` yesterday."""
        self.site.process(
            *(sitting(name, "a.md", system_clock() - DAY, dwells) for name, dwells in seconds.items())
        )

    def browser(self):
        return TestClient(self.app, base_url=ADDRESS)

    def log_in(self, browser, hint):
        """Returns the authentication request that the tool sends the browser to the platform with."""
        reply = browser.post("/lti/login", data=self.platform.login_fields(hint), follow_redirects=False)
        while reply.headers["location"].startswith("/"):
            reply = browser.get(reply.headers["location"], follow_redirects=False)
        return dict(parse_qsl(urlsplit(reply.headers["location"]).query))

    def launched(self, hint):
        """A browser with a session, whose relative addresses start at its first page."""
        browser = self.browser()
        page = browser.post("/lti/launch", data=self.platform.answer(self.log_in(browser, hint)))
        assert page.status_code == 200, page.text
        browser.base_url, browser.home = page.url, str(page.url)
        return browser
