import pytest

from tests.connector.campus import Campus
from tests.connector.faults.trial import Trial
from tests.connector.site import Site
from tests.services.proxy import FaultProxy


@pytest.fixture(params=["sqlite-ralph", "postgres-learning_locker"])
def trial(request, tmp_path, kafka):
    """Two runs cover both databases and both LRSs."""
    database, server = request.param.split("-")
    lrs = request.getfixturevalue(server)
    lrs.clear()
    location = (
        request.getfixturevalue("postgres").new_database() if database == "postgres" else tmp_path / "s.db"
    )
    with Site(tmp_path, str(location)) as site, FaultProxy(lrs) as proxy:
        yield (made := Trial(Campus(site, learners=12, days=3), kafka, lrs, proxy))
        made.close()
