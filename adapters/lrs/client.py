"""Reads statements from an LRS, paging through a query without losing one."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

import httpx
import msgspec

from lector.adapters.lrs.connection import LrsConnection
from lector.adapters.lrs.settings import LrsSettings
from lector.adapters.xapi.outgoing.base import VOIDED, timestamp
from lector.scoring.calendar import to_us
from lector.scoring.errors import LectorError

# Ralph compares timestamps as text, so one written in local time is off by its zone's offset.
WIDEST_OFFSET_US = 14 * 3600 * 10**6
MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class FetchedStatement:
    """A statement as the LRS gave it, with its two times as they are written there."""

    body: bytes
    timestamp: str
    stored: str


class _StatementResult(msgspec.Struct):
    statements: list[msgspec.Raw]
    more: str | None = None


class _Times(msgspec.Struct):
    timestamp: object = ""
    stored: object = ""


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
        """Yield pages of the statements stamped in a span, ends included, and then any later voids.

        Some may come twice. An LRS that honours voiding leaves out what is voided, and with a `verb` adds
        the statements that void one with that verb.
        """
        # Where a query goes by the time of storing it has no end, since an import can come years late.
        end_us = None if until_us is None or self.clock().filters_by_stored else until_us + WIDEST_OFFSET_US
        for rows in self.rows(since_us - WIDEST_OFFSET_US, end_us, verb):
            if page := [row.body for row in rows if _stamped_in(row, since_us, until_us)]:
                yield page
        if until_us is not None:
            yield from self.statements(since_us=until_us, verb=VOIDED)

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


def moment(text: str) -> datetime | None:
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        return None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def microseconds(text: str) -> int | None:
    return None if (parsed := moment(text)) is None else to_us(parsed)


def rows_of(connection: LrsConnection, reply: httpx.Response) -> tuple[list[FetchedStatement], str | None]:
    """Return a reply's statements and its `more` link."""
    try:
        result = msgspec.json.decode(reply.content, type=_StatementResult)
        return [_row(bytes(raw)) for raw in result.statements], result.more
    except (msgspec.DecodeError, RecursionError):
        raise connection.not_xapi() from None


def pages(connection: LrsConnection, query: httpx.URL) -> Iterator[list[FetchedStatement]]:
    """Yield all that an ascending query matches, some of it twice."""
    while True:
        rows, more = _page(connection, query)
        if more is None or more.params.get("pit_id") != "None" or not rows:
            yield rows
            yield from _followed(connection, more)
            return
        # Ralph on MongoDB (its links have no point in time) sorts by the timestamp's text but continues
        # after a row id, and so skips rows. Its links are right only among equal timestamps.
        last = rows[-1].timestamp
        if complete := [row for row in rows if row.timestamp != last]:
            yield complete
            query = query.copy_set_param("since", complete[-1].timestamp)
        else:
            yield from _followed(connection, query.copy_set_param("until", last))
            query = query.copy_set_param("since", last)


def _followed(connection: LrsConnection, url: httpx.URL | None) -> Iterator[list[FetchedStatement]]:
    while url is not None:
        rows, url = _page(connection, url)
        yield rows


def _page(connection: LrsConnection, url: httpx.URL) -> tuple[list[FetchedStatement], httpx.URL | None]:
    rows, more = rows_of(connection, connection.request(url))
    if not more:
        return rows, None
    try:
        following = _at_our_endpoint(connection.statements_url, url.join(more))
    except httpx.InvalidURL:
        raise connection.not_xapi() from None
    if following == url:
        raise LectorError(f"The LRS at {connection.url} links a page to itself. Check any cache before it.")
    return rows, following


def _at_our_endpoint(statements_url: httpx.URL, link: httpx.URL) -> httpx.URL:
    """Behind a proxy, an LRS's link may name another host, or leave out the start of the path."""
    before, found, _ = link.raw_path.partition(b"?")[0].rpartition(b"/statements")
    start = statements_url.raw_path.removesuffix(b"/statements") if found else b""
    return statements_url.copy_with(raw_path=start + link.raw_path.removeprefix(before))


def _row(body: bytes) -> FetchedStatement:
    times = msgspec.json.decode(body, type=_Times)
    return FetchedStatement(body, str(times.timestamp), str(times.stored))
