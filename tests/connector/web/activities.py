"""A site that only launches fill, with browsers that select content and open the activities made so."""

import html
import re
from contextlib import closing

from lector.connector.pipeline.refresh.course_sources import CourseSources
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.queries.matrix import stored_decks
from lector.connector.store.uploads import delete_retired_files
from lector.connector.web.app import build_site
from tests.connector.web.visiting import ADDRESS, Tool
from tests.services.platform import CLAIM, DEEP_LINKING, verified


def slides(name, *titles):
    """A Markdown deck, as a form's file."""
    return ("file", (name, "\n\n---\n\n".join(f"# {title}" for title in titles).encode()))


def field(page, name):
    return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', page.text)[1])


def choices(page):
    """The picker's values by the text of their labels."""
    found = re.findall(r'name="choice" value="([^"]*)".*?>(.*?)</label>', page.text, re.DOTALL)
    return {" ".join(re.sub("<.*?>", "", label).split()): html.unescape(value) for value, label in found}


class Campus(Tool):
    """User 3 teaches and user 4 studies, in whichever course they launch."""

    def __init__(self, site, platform, **settings):
        self.site, self.platform, self.sources = site, platform, None
        platform.tool = ADDRESS
        self.restart(**settings)

    def restart(self, lti=(), **settings):
        self.close()
        lti = self.platform.settings | {"platform_id": self.platform.issuer} | dict(lti)
        self.site.configure(**{"web": {"url": ADDRESS}, "lti": lti, "materials": {}} | settings)
        self.app = build_site(self.site.store, self.site.settings)
        self.sources = CourseSources(self.site.settings, self.site.store)

    def close(self):
        if self.sources:
            self.sources.close()

    def refresh(self):
        """Do what the service's refresh does."""
        found, _ = self.sources.discover()
        self.sources.save_followed()
        results = self.site.refresh(found, live=True)
        delete_retired_files(self.site.store, self.site.settings)
        return results

    def course(self, number):
        with self.site.store.read() as db:
            found = [one for one in all_courses(db) if one.id.endswith(f"/course/view.php?id={number}")]
        return found[0] if found else None

    def decks(self, number):
        with self.site.store.read() as db:
            found = stored_decks(db, self.course(number).number).values()
        return [deck for deck in found if deck.position is not None]

    def launch(self, hint, browser=None, *, claims=(), **custom):
        """The page at which a launch ends. Its `browser` holds the session."""
        browser = browser or self.browser()
        changes = {f"{CLAIM}custom": custom} | dict(claims)
        return self._posted(browser, self.platform.answer(self.log_in(browser, hint), **changes))

    def replay(self, name, **custom):
        browser = self.browser()
        recorded = self.platform.recording(name)["launch_form"]["id_token"]["jwt_payload"][f"{CLAIM}custom"]
        changes = {f"{CLAIM}custom": recorded | custom}
        return self._posted(browser, self.platform.replay(name, self.log_in(browser, "recorded"), **changes))

    def picker(self, course=2, history="", **asked):
        claims = self.platform.deep_linking_claims(**asked)
        return self.launch(f"3,Instructor,{course}", claims=claims, history=history)

    def submit(self, picker, *files, chosen=()):
        data = {"form_token": field(picker, "form_token"), "choice": list(chosen)}
        return picker.browser.post(str(picker.url), data=data, files=list(files) or None)

    def select(self, picker, *files, chosen=()):
        """The items of the tool's answer, as (title, custom parameters)."""
        page = self.submit(picker, *files, chosen=chosen)
        assert page.status_code == 200, page.text
        claims = verified(field(page, "JWT"), self.browser().get("/lti/keys").json())
        return [(item["title"], item.get("custom", {})) for item in claims[f"{DEEP_LINKING}content_items"]]

    def upload(self, *files, course=2):
        """The custom parameters of the activities that these files become, once they are ready."""
        items = self.select(self.picker(course), *files)
        self.refresh()
        return [custom for _, custom in items]

    def change_upload(self, course, action, *files, key=None):
        teacher = self.launch(f"3,Instructor,{course}")
        page = teacher.browser.get(f"{teacher.url}uploads")
        data = {"form_token": field(page, "form_token"), "key": key or field(page, "key")}
        return teacher.browser.post(f"{page.url}/{action}", data=data, files=list(files) or None)

    def _posted(self, browser, form):
        page = browser.post("/lti/launch", data=form)
        page.browser = browser
        return page


def campus_of(site, platform, **settings):
    return closing(Campus(site, platform, **settings))
