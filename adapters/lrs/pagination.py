"""Pages through a query of an LRS without losing a statement."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import httpx
import msgspec

from lector.adapters.lrs.connection import LrsConnection
from lector.scoring.calendar import to_us
from lector.scoring.errors import LectorError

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
        # Behind a proxy an LRS may name another host. Our credentials go only to the one in the settings.
        following = url.copy_with(raw_path=url.join(more).raw_path)
    except httpx.InvalidURL:
        raise connection.not_xapi() from None
    if following == url:
        raise LectorError(f"The LRS at {connection.url} links a page to itself. Check any cache before it.")
    return rows, following


def _row(body: bytes) -> FetchedStatement:
    times = msgspec.json.decode(body, type=_Times)
    return FetchedStatement(body, str(times.timestamp), str(times.stored))
