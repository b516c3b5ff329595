"""People who launch course 2 of a `Tool`, and the roster that its platform gives."""

import re

from lector.connector.access.links import make_link
from tests.connector.web.visiting import ADDRESS
from tests.services.platform import CLAIM, member


def launch(tool, hint, browser=None, *, groups=None, roster=False, **changes):
    """Launch in this browser or a new one. The page that opens has the browser as `browser`."""
    browser = browser or tool.browser()
    if groups is not None:
        changes[f"{CLAIM}custom"] = {"groups": groups}
    if roster:
        changes |= tool.platform.roster_claim(hint.rpartition(",")[2])
    browser.base_url = ADDRESS
    page = browser.post("/lti/launch", data=tool.platform.answer(tool.log_in(browser, hint), **changes))
    return Tab(browser, page)


def link(tool, learner=None):
    return make_link(tool.site.store, tool.site.settings, tool.course(2), learner, 1, lambda _: None)


def enter(tool, address, browser=None):
    browser = browser or tool.browser()
    return Tab(browser, browser.get(address))


def enrol(tool, students, teachers=("tina",)):
    """Set the roster that Names and Roles gives, and refresh."""
    tool.platform.rosters["2"] = [*map(member, students), *(member(one, "Instructor") for one in teachers)]
    tool.site.refresh()
    tool.site.derive()


def heading(page):
    return page.status_code, re.search("<h1>(.*)</h1>", page.text)[1]


class Tab:
    """A page that stays open in a browser."""

    def __init__(self, browser, page):
        self.browser, self.page, self.home = browser, page, str(page.url)

    @property
    def form(self):
        return {"form_token": re.search(r'name="form_token" value="(\w+)"', self.page.text)[1]}

    def get(self, path=""):
        return self.browser.get(self.home + path)

    def post(self, path, headers=None, **fields):
        return self.browser.post(self.home + path, data=self.form | fields, headers=headers)

    def students(self):
        page = self.get("heat")
        assert page.status_code == 200, page.text
        return set(re.findall(r'students/\d+">([^<]+)', page.text))
