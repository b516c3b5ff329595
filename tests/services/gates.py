"""Triggers that hold a transaction at a chosen write, so that a test knows where a worker is."""

import mmap
import secrets
from contextlib import closing
from pathlib import Path
from sqlite3 import connect as connect_sqlite

import psycopg


def connect_postgres(location):
    return psycopg.connect(location.replace("+psycopg", ""), autocommit=True)


def blocked_sessions(location):
    """Return how many of a PostgreSQL database's sessions are waiting for a lock."""
    with connect_postgres(location) as db:
        query = """SELECT count(*) FROM pg_stat_activity
            WHERE datname = current_database() AND pg_blocking_pids(pid) <> '{}'"""
        return db.execute(query).fetchone()[0]


class PostgresGate:
    """Holds the next transaction that writes to a table, until `open` or the end of the block.

    `at` says whether it waits before the write, after it, or at its commit. It then runs the statement
    `then`. Later transactions pass.
    """

    def __init__(self, location, table, *, on="INSERT OR UPDATE", at="after", then="NULL"):
        self._db, self._key = connect_postgres(location), secrets.randbits(31)
        name = f"gate_{self._key}"
        trigger = {
            "before": f"TRIGGER {name} BEFORE {on} ON {table} FOR EACH STATEMENT",
            "after": f"TRIGGER {name} AFTER {on} ON {table} FOR EACH ROW",
            "commit": f"CONSTRAINT TRIGGER {name} AFTER {on} ON {table} INITIALLY DEFERRED FOR EACH ROW",
        }[at]
        self._db.execute(f"""
            SELECT pg_advisory_lock({self._key});
            CREATE SEQUENCE {name}_arrivals;
            CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                IF nextval('{name}_arrivals') = 1 THEN
                    PERFORM pg_advisory_xact_lock({self._key});
                    {then};
                END IF;
                RETURN NULL;
            END $$;
            CREATE {trigger} EXECUTE FUNCTION {name}()""")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.open()

    def held(self):
        """Return the server process id and the application name of the waiting session, if there is one."""
        query = """SELECT pid, application_name FROM pg_stat_activity
            WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"""
        return self._db.execute(query).fetchone()

    def open(self):
        self._db.close()


class SqliteGate:
    """Holds the next transaction that writes to a table, for ever. Kill its process before the block ends.

    A trigger on SQLite can neither wait nor signal. This one writes more than the page cache holds, which
    puts its uncommitted text in the write-ahead log where `held` can see it, and then counts without end.
    """

    def __init__(self, location, table):
        self._location, self._text = location, secrets.token_hex(500)
        body = f"""BEGIN
            INSERT INTO gate SELECT replace(hex(zeroblob(32000)), '00', '{self._text}');
            SELECT count(*) FROM gate_endless;
        END"""
        self._run(f"""
            CREATE TABLE gate (filling);
            CREATE VIEW gate_endless AS
                WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n;
            CREATE TRIGGER gate_insert AFTER INSERT ON {table} {body};
            CREATE TRIGGER gate_update AFTER UPDATE ON {table} {body};""")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._run(
            "DROP TRIGGER gate_insert; DROP TRIGGER gate_update; DROP VIEW gate_endless; DROP TABLE gate;"
        )

    def held(self):
        # The trigger's own definition has the text once, but only its work has it twice in a row.
        wal = Path(f"{self._location}-wal")
        with wal.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as log:
            return log.find(self._text.encode() * 2) >= 0

    def _run(self, script):
        with closing(connect_sqlite(self._location, timeout=60)) as db:
            db.executescript(script)


def gate(location, table):
    return PostgresGate(location, table) if "://" in location else SqliteGate(location, table)
