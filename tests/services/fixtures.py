"""The real servers as fixtures. Each starts when a test first needs it, and serves the whole run."""

import pytest

from tests.services.install import Missing, installed


def _serve(kind):
    try:
        server = kind()
    except Missing as missing:
        pytest.skip(str(missing))
    with server:
        yield server


@pytest.fixture(scope="session")
def kafka():
    from tests.services.broker import Kafka

    yield from _serve(Kafka)


@pytest.fixture(scope="session")
def postgres():
    from tests.services.postgres import Postgres

    yield from _serve(Postgres)


@pytest.fixture(scope="session")
def ralph():
    from tests.services.lrs import Ralph

    yield from _serve(Ralph)


@pytest.fixture(scope="session")
def learning_locker():
    from tests.services.lrs import LearningLocker

    yield from _serve(LearningLocker)


@pytest.fixture(params=["ralph", "learning_locker"])
def lrs(request):
    """Each real LRS in turn, empty."""
    server = request.getfixturevalue(request.param)
    server.start()
    server.clear()
    return server


@pytest.fixture
def proxy(lrs):
    from tests.services.proxy import FaultProxy

    with FaultProxy(lrs) as running:
        yield running


@pytest.fixture(scope="session")
def validate():
    """Learning Locker's validator: `assert validate(statements) == []`."""
    from tests.services.lrs import validation_warnings

    try:
        installed("learning-locker")
    except Missing as missing:
        pytest.skip(str(missing))
    return validation_warnings
