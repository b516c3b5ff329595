from contextlib import ExitStack, closing

import pytest

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.moodle.settings import MoodleSettings
from lector.adapters.moodle.site import MoodleSite
from tests.services.moodle import serve_moodle


@pytest.fixture
def moodle(shared):
    with serve_moodle(shared / "moodle-replies") as server:
        yield server


@pytest.fixture
def connect(moodle, tmp_path):
    """Each call is a restart: a new client over the same downloads."""
    with ExitStack() as stack:

        def site(limits=DeckLimits(), **given):
            defaults = {"url": moodle.url, "token": moodle.token, "courses": (2,), "requests_per_s": 10_000}
            settings = MoodleSettings(**defaults | {"idle_refresh_s": 0} | given)
            return stack.enter_context(
                closing(MoodleSite(settings, limits, tmp_path, "Asia/Tokyo", lambda: 1))
            )

        yield site


@pytest.fixture
def look(connect):
    site = connect()
    return lambda: site.courses()[0].listing()
