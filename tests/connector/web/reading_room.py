"""The pages of one course in the test's own process, for people who come by a link."""

import html
import json
import re
from io import BytesIO

from fastapi.testclient import TestClient
from PIL import Image

from lector.connector.access.links import make_link
from lector.connector.web.app import build_site
from tests.adapters.documents.files import slide, write_pdf
from tests.connector.site import HOME


class Room:
    def __init__(self, site):
        self.site, self.folder, self._apps = site, site.courses / "c", []
        self.folder.mkdir(exist_ok=True)
        self.restart()

    def restart(self):
        """Later browsers reach another process's worth of the pages, with nothing in memory."""
        self._apps.append(build_site(self.site.store, self.site.settings))

    def close(self):
        for app in self._apps:
            app._app.state.context.pages.cache.close()

    def pdf(self, name, titles):
        return write_pdf(self.folder / name, [slide(title, [f"All about {title}."]) for title in titles])

    def link(self, name):
        learner = name and f"account {HOME} {name}"
        return make_link(self.site.store, self.site.settings, None, learner, 1, print).partition("8000")[2]

    def browser(self):
        return TestClient(self._apps[-1])

    def enter(self, name="ann"):
        """A student's browser, or without a name a teacher's. Relative addresses start at their home."""
        browser = self.browser()
        browser.base_url = browser.get(self.link(name)).url
        return browser


def view_of(browser, deck=1, **query):
    page = browser.get(f"decks/{deck}", params=query)
    assert page.status_code == 200, page.text
    return json.loads(html.unescape(re.search("data-view='([^']*)'", page.text)[1]))


def slide_of(browser, view, page, ending=".json", **options):
    return browser.get(f"decks/{view['deck']}/{view['revision']}/{page}{ending}", **options)


def words_of(reply):
    """The text that was read from the same PDF page as the picture."""
    return " ".join(
        "".join(word["text"] for word in line["words"]) for line in reply.json()["layer"]["lines"]
    )


def picture_of(reply):
    assert reply.status_code == 200, reply.text
    return Image.open(BytesIO(reply.content))


def form_token(browser):
    return re.search('name="form_token" value="([^"]*)"', browser.get("decks").text)[1]
