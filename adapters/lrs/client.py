"""Reads statements from an LRS."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from lector.adapters.lrs.connection import LrsConnection
from lector.adapters.lrs.pagination import FetchedStatement, microseconds, pages, rows_of
from lector.adapters.lrs.settings import LrsSettings
from lector.adapters.xapi.outgoing.base import timestamp

# Ralph compares timestamps as text, so one written in local time is off by its zone's offset.
WIDEST_OFFSET_US = 14 * 3600 * 10**6


@dataclass(frozen=True, slots=True)
class LrsClock:
    """The LRS's own time, and whether its `since` means the time of storing, as xAPI demands."""

    now_us: int
    filters_by_stored: bool


class LrsClient:
    """Queries an LRS. Every call blocks, writes nothing, and raises LectorError with the remedy."""

    def __init__(self, settings: LrsSettings) -> None:
        self._connection = LrsConnection(settings)
        self._page_size = settings.batch_size

    def check(self) -> None:
        """Check that the address is an LRS that lets these credentials read."""
        self.clock()

    def clock(self) -> LrsClock:
        reply = self._connection.request(self._connection.statements_url.copy_set_param("limit", 1))
        rows_of(self._connection, reply)
        # An LRS that keeps to the time of storing must say how far it has got. Ralph does neither.
        if through_us := microseconds(reply.headers.get("X-Experience-API-Consistent-Through", "")):
            return LrsClock(through_us, filters_by_stored=True)
        date = reply.headers.get("Date")
        now_s = parsedate_to_datetime(date).timestamp() if date else time.time()
        return LrsClock(int(now_s * 10**6), filters_by_stored=False)

    def statements(
        self, *, since_us: int, until_us: int | None = None, verb: str | None = None
    ) -> Iterator[list[bytes]]:
        """Yield pages of the statements stored in a span, ends included; on Ralph, those stamped in it.

        Some may come twice. An LRS that honours voiding leaves out what is voided, and with a `verb` adds
        the statements that void one with that verb.
        """
        margin_us = 0 if self.clock().filters_by_stored else WIDEST_OFFSET_US
        for rows in self.rows(since_us - margin_us, None if until_us is None else until_us + margin_us, verb):
            if page := [row.body for row in rows if not margin_us or _stamped_in(row, since_us, until_us)]:
                yield page

    def rows(
        self, since_us: int, until_us: int | None = None, verb: str | None = None
    ) -> Iterator[list[FetchedStatement]]:
        """Yield pages of a span as the LRS understands it, oldest first."""
        # `since` excludes its own time, and is sent in whole milliseconds.
        query = {"ascending": "true", "limit": str(self._page_size), "since": timestamp(since_us - 1000)}
        if until_us is not None:
            query["until"] = timestamp(until_us + 999)
        if verb is not None:
            query["verb"] = verb
        return pages(self._connection, self._connection.statements_url.copy_merge_params(query))

    def voided(self, statement_id: str) -> bytes | None:
        """Fetch a statement that queries leave out because it is voided."""
        url = self._connection.statements_url.copy_set_param("voidedStatementId", statement_id)
        reply = self._connection.request(url, expect=(400, 404, 501))
        # Ralph answers with a list of other statements.
        return reply.content if reply.is_success and statement_id.encode() in reply.content else None

    def close(self) -> None:
        self._connection.close()


def _stamped_in(row: FetchedStatement, since_us: int, until_us: int | None) -> bool:
    time_us = microseconds(row.timestamp)
    return time_us is None or (since_us <= time_us and (until_us is None or time_us <= until_us))
