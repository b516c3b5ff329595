"""A long, seeded run of SIGKILLs at random moments. `kills [COUNT [SEED]]`; a wrong total fails it."""

import sys
import tempfile
from pathlib import Path

from tests.connector.faults.trial import Trial
from tests.connector.site import Site
from tests.services.broker import Kafka
from tests.services.lrs import LearningLocker, Ralph
from tests.services.postgres import Postgres
from tests.services.proxy import FaultProxy


def main(kills=104, seed=1):
    with Kafka() as kafka, Postgres() as postgres:
        for server, database in ((Ralph, None), (LearningLocker, postgres.new_database())):
            with (
                tempfile.TemporaryDirectory() as folder,
                server() as lrs,
                FaultProxy(lrs) as proxy,
                Site(Path(folder), database or f"{folder}/lector.db") as site,
            ):
                trial = Trial(site, kafka, lrs, proxy, learners=20, seed=seed)
                for _ in range(kills // 2):
                    trial.kill_at_random(1.9 / kills)
                with trial.service() as service:
                    trial.finish(service)
                where = f"{'PostgreSQL' if database else 'SQLite'} and {server.__name__}"
                print(
                    f"{kills // 2} kills on {where}: true totals; {len(site.statements()):,} sent, once each"
                )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
