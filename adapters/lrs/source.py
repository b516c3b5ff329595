"""Polls an LRS for reading events, at sites that have no Kafka."""

from collections.abc import Iterator
from datetime import timedelta

import msgspec
from msgspec.structs import replace

from lector.adapters.lrs.client import (
    MICROSECOND,
    WIDEST_OFFSET_US,
    FetchedStatement,
    LrsClient,
    microseconds,
    moment,
)
from lector.adapters.lrs.settings import LrsSourceSettings

_SECOND_US = 10**6
# A Date header has whole seconds and is cached, so what is stamped now may lie after it.
_CLOCK_LAG_US = 30 * _SECOND_US


class _Cursor(msgspec.Struct, frozen=True):
    """The checkpoint: times on the LRS's clock, and the zone offsets that its timestamps are written in."""

    polled_us: int
    swept_us: int
    offsets_us: frozenset[int] = frozenset({0})

    def text(self) -> str:
        return msgspec.json.encode(self, order="deterministic").decode()


class LrsSource:
    """Polls an LRS. The first poll reaches back `look_back_days`; `lector backfill` takes what is older.

    Ralph can only be asked by timestamp. There a poll finds what is stamped since the last one, and a sweep
    every `sweep_interval_s` finds the rest: all but what is stored over `look_back_days` after its timestamp.
    """

    def __init__(self, settings: LrsSourceSettings) -> None:
        self._client = LrsClient(settings)
        self._overlap_us = int(settings.overlap_s * _SECOND_US)
        self._sweep_interval_us = int(settings.sweep_interval_s * _SECOND_US)
        self._look_back_us = timedelta(days=settings.look_back_days) // MICROSECOND

    def poll(self, cursor: str | None) -> Iterator[tuple[list[bytes], str]]:
        """Yield pages, which may be empty or repeat statements, each with the cursor to store with it.

        Stopping after any page loses nothing. Raises LectorError when the LRS cannot be read.
        """
        clock = self._client.clock()
        if cursor is None:
            start = _Cursor(polled_us=clock.now_us - self._look_back_us, swept_us=0)
        else:
            start = msgspec.json.decode(cursor, type=_Cursor)
        if clock.filters_by_stored:
            yield from self._by_stored(start, clock.now_us)
        elif clock.now_us - start.swept_us >= self._sweep_interval_us:
            yield from self._sweep(start, clock.now_us)
        else:
            yield from self._by_timestamp(start, clock.now_us)

    def close(self) -> None:
        self._client.close()

    def _by_stored(self, cursor: _Cursor, now_us: int) -> Iterator[tuple[list[bytes], str]]:
        for rows in self._client.rows(cursor.polled_us - self._overlap_us):
            if rows and (stored_us := microseconds(rows[-1].stored)):
                cursor = replace(cursor, polled_us=min(max(stored_us, cursor.polled_us), now_us))
            yield [row.body for row in rows], cursor.text()
        yield [], replace(cursor, polled_us=now_us).text()

    def _by_timestamp(self, cursor: _Cursor, now_us: int) -> Iterator[tuple[list[bytes], str]]:
        """Ask once for each zone, since timestamps are compared as text. The last span is left open."""
        since_us = cursor.polled_us - self._overlap_us
        latest_us = now_us + self._overlap_us + _CLOCK_LAG_US
        offsets_us = sorted(cursor.offsets_us)
        for offset_us in offsets_us:
            until_us = None if offset_us == offsets_us[-1] else latest_us + offset_us
            for rows in self._client.rows(since_us + offset_us - _SECOND_US, until_us):
                cursor = _with_offsets(cursor, rows)
                yield _stored_since(rows, since_us), cursor.text()
        yield [], replace(cursor, polled_us=now_us).text()

    def _sweep(self, cursor: _Cursor, now_us: int) -> Iterator[tuple[list[bytes], str]]:
        stamped_since_us = cursor.swept_us - self._look_back_us if cursor.swept_us else cursor.polled_us
        for rows in self._client.rows(stamped_since_us - self._overlap_us - WIDEST_OFFSET_US):
            cursor = _with_offsets(cursor, rows)
            yield _stored_since(rows, cursor.swept_us - self._overlap_us), cursor.text()
        yield [], replace(cursor, polled_us=now_us, swept_us=now_us).text()


def _stored_since(rows: list[FetchedStatement], since_us: int) -> list[bytes]:
    return [row.body for row in rows if (microseconds(row.stored) or since_us) >= since_us]


def _with_offsets(cursor: _Cursor, rows: list[FetchedStatement]) -> _Cursor:
    offsets = {stamp.utcoffset() for row in rows if (stamp := moment(row.timestamp))}
    return replace(
        cursor, offsets_us=cursor.offsets_us | {offset // MICROSECOND for offset in offsets if offset}
    )
