"""Gives the `server` marker to the tests that need a server, so that `make test-fast` can leave them out."""

import pytest

from tests.services import install

SERVERS = {"kafka", "postgres", "ralph", "learning_locker", "lrs", "validate", "chromium"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        # `database` asks for its server only when it runs, so its parameter is all that shows it here.
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if SERVERS.intersection(item.fixturenames) or parameters.get("database") == "postgres":
            item.add_marker("server")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    install.unmarked_test = None if item.get_closest_marker("server") else item.nodeid


@pytest.fixture(autouse=True)
def _no_server_without_the_marker(request):
    """Catch the late request for a server that an earlier test has started."""
    yield
    if SERVERS.intersection(request.fixturenames):
        install.require_marker()
