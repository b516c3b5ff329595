"""Fetches the reading that an LRS stored within a span of days."""

from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from lector.adapters.csv.datetimes import parse_day
from lector.adapters.lrs.client import LrsClient
from lector.adapters.lrs.settings import LrsSettings
from lector.adapters.parsed_records import ParsedRecord
from lector.adapters.xapi.parser import StatementParser
from lector.connector.config.clock import Clock
from lector.connector.config.settings import Settings
from lector.scoring.calendar import to_us
from lector.scoring.errors import UsageError


def records_between(settings: Settings, first: str, last: str | None, clock: Clock) -> Iterator[ParsedRecord]:
    """Fetch the reading of these days, both included, in the site's zone. Raises UsageError at once."""
    lrs = settings.lrs_source if settings.lrs_source.url else settings.lrs
    if not lrs.url:
        raise UsageError("No LRS is set to fetch from. Set lrs_source.url or lrs.url.")
    zone = ZoneInfo(settings.time_zone)
    since_us = to_us(datetime.combine(_day("--from", first), time.min, zone))
    until_us = to_us(datetime.combine(_day("--to", last), time.max, zone)) if last else None
    if since_us > (until_us or clock()):
        raise UsageError("--from must not come after --to, or after today.")
    return _fetched(lrs, StatementParser(settings.readers), since_us, until_us, clock)


def _day(option: str, text: str) -> date:
    try:
        return parse_day(text)
    except ValueError as error:
        raise UsageError(f"{option}: {error}.") from None


def _fetched(
    lrs: LrsSettings, parser: StatementParser, since_us: int, until_us: int | None, clock: Clock
) -> Iterator[ParsedRecord]:
    with closing(LrsClient(lrs)) as client:
        for page in client.statements(since_us=since_us, until_us=until_us):
            now = clock()
            yield from (record for body in page for record in parser.read(body, "lrs-source", now))
