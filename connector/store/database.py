"""Connects to the store, and opens its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Engine, Table, create_engine, event, make_url
from sqlalchemy import Connection as Connection
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from lector.connector.config.clock import Clock, system_clock
from lector.connector.store.errors import StoreError as StoreError
from lector.connector.store.locks import FROZEN_AFTER_S, lock_store
from lector.connector.store.writers import WriterQueue
from lector.scoring.errors import UsageError


def is_postgres(db: Connection | Engine) -> bool:
    return db.dialect.name == "postgresql"


def now_us(db: Connection) -> int:
    """Return the present by the clock of the store that opened this transaction."""
    return int(db.get_execution_options()["clock"]())


def insert_into(db: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """Start an INSERT that can take an ON CONFLICT clause on either database."""
    return postgresql.insert(table) if is_postgres(db) else sqlite.insert(table)


def upsert(db: Connection, table: Table, **values: object) -> None:
    """Insert one row, or update the row that has the same primary key."""
    db.execute(
        insert_into(db, table)
        .values(values)
        .on_conflict_do_update(index_elements=table.primary_key, set_=values)
    )


def insert_if_absent(db: Connection, table: Table, **values: object) -> bool:
    """Insert one row unless its key is taken, and return whether it was inserted."""
    change = insert_into(db, table).values(values).on_conflict_do_nothing()
    return db.execute(change.returning(*table.primary_key)).first() is not None


class _SharedRead(threading.local):
    """A thread's state within `Store.sharing_reads`."""

    stack: ExitStack | None = None
    db: Connection | None = None


class Store:
    """A SQLite file or a PostgreSQL database. Threads may share it."""

    def __init__(self, location: str, clock: Clock = system_clock) -> None:
        self.url, self.clock = _url(location), clock
        self.path = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        self.engine = _sqlite(self.url) if self.path else _postgres(self.url)
        self.writers = WriterQueue()
        # SQLite's own wait for the write lock polls, which would starve one of our threads.
        self._writer = threading.Lock() if self.path else nullcontext()
        self._shared = _SharedRead()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    def __str__(self) -> str:
        return str(self.path or self.url.set(drivername="postgresql", query={}).render_as_string())

    def read(self) -> AbstractContextManager[Connection]:
        """Open a consistent view for reading, which blocks no writer."""
        if not (stack := self._shared.stack):
            return self._read()
        self._shared.db = self._shared.db or stack.enter_context(self._read())
        return nullcontext(self._shared.db)

    @contextmanager
    def sharing_reads(self) -> Iterator[None]:
        """Let this thread's reads in the block share one transaction, which costs more than most queries.

        A write ends that transaction, so that later reads see it. Do not write within a read here.
        """
        if self._shared.stack:
            yield
            return
        with ExitStack() as self._shared.stack:
            try:
                yield
            finally:
                self._shared.stack = self._shared.db = None

    def end_shared_read(self) -> None:
        """Give back this thread's shared connection, if any. Its next read sees the store as it is then."""
        if self._shared.stack:
            self._shared.db = None
            self._shared.stack.close()

    @contextmanager
    def _read(self) -> Iterator[Connection]:
        with self.connect() as db:
            if self.path:
                db.connection.cursor().execute("BEGIN")  # The pool rolls it back.
            else:
                db.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                db.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield db

    @contextmanager
    def write(self, *, exclusive: bool = False) -> Iterator[Connection]:
        """Open a transaction, which is committed unless its block raises.

        With `exclusive`, no other writer runs meanwhile. `locks` explains when that is needed.
        """
        self.end_shared_read()
        with self.writers.place() as admitted, self._writer, self.connect() as db:
            lock_store(db, exclusive=exclusive)
            admitted()
            yield db
            db.commit()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Open a bare connection, whose failures are raised as StoreError."""
        try:
            with self.engine.connect() as db:
                yield db.execution_options(clock=self.clock)
        except PoolTimeout as error:
            raise StoreError(
                f"the store {self} is busy: all of this process's connections are in use"
            ) from error
        except (DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            # Only the first line: PostgreSQL's further lines quote the values of a row.
            message = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
            raise StoreError(f"the store {self} failed: {message}") from error


def _url(location: str) -> URL:
    if "://" not in location:
        return URL.create("sqlite", database=str(Path(location).absolute()))
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database:
        return _url(url.database)
    raise UsageError("the database must be a SQLite file's path, or postgresql://USER:PASSWORD@HOST/NAME")


def _sqlite(url: URL) -> Engine:
    arguments = {"timeout": 120, "isolation_level": None}
    engine = create_engine(
        url, connect_args=arguments, hide_parameters=True, max_overflow=-1, pool_use_lifo=True
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: Any) -> None:
        # FULL, because a row that was sent must not vanish in a power cut: it would be sent again as new.
        for pragma in (
            "journal_mode=WAL",
            "synchronous=FULL",
            "cache_size=-24000",
            "wal_autocheckpoint=16000",
        ):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgres(url: URL) -> Engine:
    arguments = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
    engine = create_engine(
        url,
        connect_args=arguments,
        hide_parameters=True,
        pool_pre_ping=True,
        pool_size=15,
        max_overflow=10,
        pool_use_lifo=True,
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: Any) -> None:
        connection.execute(f"SET idle_in_transaction_session_timeout = '{FROZEN_AFTER_S}s'")
        connection.execute("SET jit = off")
        connection.commit()

    return engine
