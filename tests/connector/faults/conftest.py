from contextlib import closing

import pytest

from tests.connector.campus import Campus
from tests.connector.faults.trial import Trial
from tests.connector.site import Site
from tests.services.proxy import FaultProxy


@pytest.fixture(params=["sqlite-ralph", "postgres-learning_locker"])
def trial(request, tmp_path, kafka):
    """Two runs cover both databases, both LRSs and both levels of statements."""
    database, server = request.param.split("-")
    lrs = request.getfixturevalue(server)
    lrs.clear()
    location = (
        request.getfixturevalue("postgres").new_database() if database == "postgres" else tmp_path / "s.db"
    )
    with Site(tmp_path, str(location)) as site, FaultProxy(lrs) as proxy:
        campus, level = Campus(site, learners=12, days=3), "topic" if site.store.path else "unit"
        with closing(Trial(campus, kafka, lrs, proxy, level=level)) as made:
            yield made
