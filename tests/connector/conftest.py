import shutil

import pytest

from lector.connector.store.migrate import open_store
from tests.connector.campus import Campus
from tests.connector.site import Site, markdown_parsed_here


@pytest.fixture(autouse=True)
def _quick_refresh():
    with markdown_parsed_here():
        yield


@pytest.fixture(scope="session")
def new_sqlite(tmp_path_factory):
    """A new store, which sites copy instead of running every migration again."""
    with open_store(str(tmp_path_factory.mktemp("new") / "lector.db"), create=True) as store:
        return store.path


@pytest.fixture(scope="session")
def new_postgres(postgres):
    with open_store(url := postgres.new_database(), create=True):
        return url


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path, new_sqlite):
    """The location of a store, on each database in turn. Nothing is there, unless the test takes `site`."""
    for_site = "site" in request.fixturenames
    if request.param == "sqlite":
        return str(shutil.copy(new_sqlite, tmp_path) if for_site else tmp_path / "lector.db")
    postgres = request.getfixturevalue("postgres")
    url = postgres.new_database(request.getfixturevalue("new_postgres") if for_site else "template1")
    # Hundreds of databases would reach the disk, and take a minute to delete at the end.
    request.addfinalizer(lambda: postgres.drop_database(url))
    return url


@pytest.fixture
def site(tmp_path, database):
    with Site(tmp_path, database) as made:
        yield made


@pytest.fixture
def campus(site):
    return Campus(site)


@pytest.fixture
def sqlite_site(tmp_path, new_sqlite):
    """For tests in which the database plays no part."""
    with Site(tmp_path, shutil.copy(new_sqlite, tmp_path)) as made:
        yield made
