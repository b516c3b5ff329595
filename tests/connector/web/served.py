"""The pages over HTTPS on the loopback address, from a thread of the test's own process."""

import shutil
import socket
import threading
from contextlib import contextmanager
from importlib.resources import files

import uvicorn

from lector.connector.access.links import make_link
from lector.connector.web.app import build_site
from tests.services.server import LOOPBACK, self_signed, wait_for

SAMPLE = files("lector.connector") / "sample/course"


class Served:
    """Serves the site's course `c` while its block lasts. Groups add to the site's settings."""

    def __init__(self, site, **groups):
        self.site, self._socket = site, socket.create_server((LOOPBACK, 0))
        self.address = f"https://{LOOPBACK}:{self._socket.getsockname()[1]}"
        site.configure(web={"url": self.address}, **groups)
        site.refresh()
        self.app = build_site(site.store, site.settings)
        certificate, key = self_signed(site.folder)
        options = {"lifespan": "off", "ws": "none", "log_config": None, "timeout_graceful_shutdown": 1}
        self._server = uvicorn.Server(
            uvicorn.Config(self.app, ssl_certfile=certificate, ssl_keyfile=key, **options)
        )
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],))

    def __enter__(self):
        self._thread.start()
        wait_for(lambda: self._server.started)
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join()

    def link(self, learner):
        """A link that signs this student in, or the teacher for None."""
        return make_link(self.site.store, self.site.settings, None, learner, 1, lambda _: None)

    @contextmanager
    def signed_in(self, browser, learner="s1", **options):
        """A page in a new browser profile. An error in a script fails the test."""
        with browser.new_context(ignore_https_errors=True, **options) as context:
            page, errors = context.new_page(), []
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(self.link(learner))
            page.home = page.url
            yield page
            assert errors == []


def add_sample(site, *names):
    (site.courses / "c").mkdir(exist_ok=True)
    for name in names:
        shutil.copyfile(SAMPLE / name, site.courses / "c" / name)
