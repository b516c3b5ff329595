import shutil
from contextlib import closing

import pytest
from playwright.sync_api import sync_playwright

from tests.connector.web.activities import campus_of
from tests.connector.web.reading_room import Room
from tests.connector.web.visiting import Tool
from tests.services.platform import Platform


@pytest.fixture(scope="module")
def platform():
    with Platform() as running:
        yield running


@pytest.fixture
def tool(site, platform):
    return Tool(site, platform)


@pytest.fixture
def sqlite_tool(sqlite_site, platform):
    return Tool(sqlite_site, platform)


@pytest.fixture
def recorded_platform(shared):
    with Platform(shared / "moodle-wire") as running:
        yield running


@pytest.fixture
def campus(sqlite_site, platform):
    with campus_of(sqlite_site, platform) as running:
        yield running


@pytest.fixture
def room(sqlite_site):
    with closing(Room(sqlite_site)) as opened:
        yield opened


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Debian's chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@pytest.fixture
def room_on_each_database(site):
    with closing(Room(site)) as opened:
        yield opened
