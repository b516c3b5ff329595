import pytest

from tests.connector.campus import Campus
from tests.connector.site import Site


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    """The location of an empty store, on each database in turn."""
    if request.param == "sqlite":
        return str(tmp_path / "lector.db")
    postgres = request.getfixturevalue("postgres")
    url = postgres.new_database()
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
def sqlite_site(tmp_path):
    """For tests in which the database plays no part."""
    with Site(tmp_path, str(tmp_path / "lector.db")) as made:
        yield made
