"""The pages in the test's own process, as they are before any platform is registered."""

from urllib.parse import parse_qsl, urlsplit

from fastapi.testclient import TestClient

from lector.connector.access.platforms import registration_address
from lector.connector.store.platforms import all_platforms
from lector.connector.store.queries.courses import all_courses
from lector.connector.web.app import build_site
from tests.connector.web.visiting import ADDRESS


class Installation:
    """The pages, with no course and no platform in their settings."""

    def __init__(self, site, url=ADDRESS, **settings):
        site.configure(web={"url": url}, materials={}, **settings)
        self.store, self.settings = site.store, site.settings
        self.app = build_site(site.store, site.settings)

    def browser(self):
        return TestClient(self.app, base_url=self.settings.web.address, follow_redirects=False)

    def address(self, hours=1):
        return registration_address(self.store, self.settings, hours)

    def register(self, platform, address=None, **changes):
        query = dict(parse_qsl(urlsplit(address or self.address()).query)) | platform.registration_query()
        return self.browser().get("/lti/register", params=query | changes)

    def log_in(self, browser, platform, hint):
        reply = browser.post("/lti/login", data=platform.login_fields(hint))
        while reply.headers["location"].startswith("/"):
            reply = browser.get(reply.headers["location"])
        return dict(parse_qsl(urlsplit(reply.headers["location"]).query))

    def launch(self, platform, hint="9,Instructor,2", **changes):
        browser = self.browser()
        form = platform.answer(self.log_in(browser, platform, hint), **changes)
        return browser.post("/lti/launch", data=form, follow_redirects=True)

    def platforms(self):
        with self.store.read() as db:
            return all_platforms(db, self.settings)

    def courses(self):
        with self.store.read() as db:
            return {course.id for course in all_courses(db)}
