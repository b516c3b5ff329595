"""Every test here runs on each numbered folder, which holds what `record.py` recorded of one release."""

import gzip
import json
from pathlib import Path

import pytest

from tests.release.site import Site

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
assert RELEASES


def _recorded(path):
    return json.loads(gzip.decompress(path.read_bytes()))


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module", params=["sqlite", pytest.param("postgresql", marks=pytest.mark.server)])
def database(request):
    return request.param


@pytest.fixture(scope="module")
def surface(release):
    return _recorded(release / "surface.json.gz")


@pytest.fixture(scope="module")
def released(release, database):
    """What the release gave on this store."""
    return _recorded(release / f"{database}.json.gz")


@pytest.fixture(scope="module")
def restore(release, database, request, tmp_path_factory):
    """Makes a site with a fresh copy of the release's store, which today's code has not yet opened."""
    postgres = request.getfixturevalue("postgres") if database == "postgresql" else None

    def restored():
        site = Site(release / "site", tmp_path_factory.mktemp("release") / "site", postgres)
        return site.restore(release / f"{database}.sql.gz")

    return restored
