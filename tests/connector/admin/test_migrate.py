import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from lector.adapters.parsed_records import Rejected
from lector.adapters.sinks.file import FileSink
from lector.connector.store.learner_rows import INDEX_PREFIX
from lector.connector.store.locks import job_lock
from lector.connector.store.outbox import register_sinks
from lector.connector.store.schema.base import all_tables
from lector.scoring.errors import LectorError, UsageError
from tests.connector.site import Site, lector, sitting, told


def tables_of(site):
    with site.store.read() as db:
        tables = all_tables().sorted_tables
        return {table.name: sorted(map(repr, db.execute(select(table)))) for table in tables}


def test_the_migrations_give_the_schema(site):
    with site.store.read() as db:
        declared = {"include_name": lambda name, *_: not (name or "").startswith(INDEX_PREFIX)}
        assert compare_metadata(MigrationContext.configure(db, opts=declared), all_tables()) == []
    assert "has the newest schema" in lector("migrate", "--db", site.database).stderr


def test_a_newer_schema_is_left_alone(sqlite_site):
    with sqlite_site.store.write() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(LectorError, match="newer release"):
        lector("migrate", "--db", sqlite_site.database)


def test_a_copy_in_postgresql_goes_on_where_sqlite_stopped(sqlite_site, postgres):
    old, url = sqlite_site, postgres.new_database()
    old.deck("a.md", ["再帰", "Tab\\there"])
    register_sinks(old.store, ["file"])
    readers = [sitting(name, "a.md", "2024-04-08T09:00", [10, 20]) for name in ("alice", "erased")]
    old.process(*readers, [Rejected("log:1", "two\nlines", bytes(range(256)))])
    lector("forget", "erased", "--db", old.database)

    with job_lock(old.store, "service"), pytest.raises(LectorError, match="stop it first"):
        lector("migrate", "--db", old.database, "--to", url)
    with pytest.raises(UsageError, match="postgresql://"):
        lector("migrate", "--db", old.database, "--to", old.folder / "other.db")
    lector("migrate", "--db", old.database, "--to", url)
    with pytest.raises(UsageError, match="holds a store already"):
        lector("migrate", "--db", old.database, "--to", url)

    with Site(old.folder, url) as new:
        assert tables_of(new) == tables_of(old)
        for site in (old, new):
            site.process(*readers, *(sitting(n, "a.md", "2024-04-08T09:00", [4]) for n in ("alice", "bob")))
        assert new.builds == 0
        assert new.topic_times() == old.topic_times()
        assert told(new.statements()) == (new.to_tell(), new.to_tell())
        assert {key[0] for key in new.to_tell()} == {"alice", "bob"}
        assert new.runner.publish(FileSink(new.folder / "out.jsonl")) == len(new.statements())
