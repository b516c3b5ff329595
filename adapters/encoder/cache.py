"""Caches encodings on disk, in one SQLite file that several processes may share."""

import logging
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

_KEPT_DAYS = 180
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, day INTEGER NOT NULL, value BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS entries_day ON entries (day);
"""
_log = logging.getLogger(__name__)


class DiskCache:
    """Keeps entries for half a year. A damaged or unwritable cache costs time and one warning, no more."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "slides.sqlite"
        self._warned = False

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        query = f"SELECT key, value FROM entries WHERE key IN ({','.join('?' * len(keys))})"
        try:
            with self._transaction() as connection:
                return dict(connection.execute(query, keys))
        except (sqlite3.Error, OSError) as error:
            self._warn(error)
            return {}

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        today = int(time.time() // 86_400)
        rows = ((key, today, value) for key, value in entries.items())
        try:
            with self._transaction() as connection:
                connection.execute("DELETE FROM entries WHERE day < ?", (today - _KEPT_DAYS,))
                connection.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", rows)
        except (sqlite3.Error, OSError) as error:
            self._warn(error)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=30)) as connection, connection:
            connection.executescript(_SCHEMA)
            yield connection

    def _warn(self, error: Exception) -> None:
        if not self._warned:
            _log.warning("Working without the cache %s (%s). Delete it, or set cache_dir.", self._path, error)
        self._warned = True
