"""Reads the files that `lector process` is given: reading, lecture times and a roster."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Self

from lector.adapters.csv.grades import read_roster
from lector.adapters.event_files import read_events
from lector.adapters.materials.base import CourseSource, Listing
from lector.adapters.materials.lectures import is_lecture_table, merged, read_lectures
from lector.adapters.parsed_records import ParsedRecord
from lector.adapters.xapi import agents
from lector.adapters.xapi.parser import StatementParser
from lector.connector.config.clock import Clock
from lector.connector.config.settings import Settings
from lector.connector.store.database import Store
from lector.connector.store.home_pages import home_page
from lector.scoring.errors import LectorError


@dataclass(frozen=True, slots=True)
class SourceWithExtras:
    """A course with lecture times and a roster that come from other files."""

    source: CourseSource
    settings: Settings
    lectures: Sequence[Path] = ()
    roster: Path | None = None
    home_page: str | None = None
    """The home page of the roster's accounts, if it is not the settings'."""

    @property
    def origin(self) -> str:
        return self.source.origin

    @property
    def last_day(self) -> date | None:
        return self.source.last_day

    def at_course_site(self, store: Store) -> Self:
        """Return this source with its roster's accounts at the platform that launches its course."""
        course = self.source.listing().course
        with store.read() as db:
            return replace(self, home_page=home_page(db, self.settings, (course.id, *course.ids)))

    def listing(self) -> Listing:
        listing, encoding = self.source.listing(), self.settings.materials.encoding
        calendar = listing.course.calendar
        more = [span for path in self.lectures for span in read_lectures(path, calendar.time_zone, encoding)]
        calendar = replace(calendar, lectures=merged([*calendar.lectures, *more]))
        listing = replace(listing, course=replace(listing.course, calendar=calendar))
        if self.roster is None:
            return listing
        roster = tuple(
            replace(member, learner=agents.parse(member.learner, self.home_page or self.settings.home_page))
            for member in read_roster(self.roster, encoding)
        )
        return replace(listing, roster=roster)


def split_logs_and_lectures(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Return the files of reading, and BookRoll's lecture tables, whether given or lying beside a log."""
    logs = [path for path in paths if not is_lecture_table(path.name)]
    beside = (
        path.with_name(re.sub(r"EventStream\.(csv(\.gz)?|xlsx)$", table, path.name))
        for path in logs
        for table in ("LectureTime.csv", "LectureTime.xlsx")
    )
    tables = [path for path in (*paths, *beside) if path not in logs and path.exists()]
    return logs, list(dict.fromkeys(tables))


def records_in(
    paths: Sequence[Path], settings: Settings, time_zone: str, problems: list[str], clock: Clock
) -> Iterator[ParsedRecord]:
    """Parse these files. One that cannot be read adds to `problems`, and the others still count."""
    parser = StatementParser(settings.readers)
    for path in paths:
        try:
            yield from read_events(
                path,
                parser,
                now_us=clock(),
                time_zone=time_zone,
                home_page=settings.home_page,
                encoding=settings.materials.encoding,
            )
        except LectorError as error:
            problems.append(str(error))
