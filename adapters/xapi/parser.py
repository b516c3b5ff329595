"""Parses a record's bytes into events, voids, rejections and change notices."""

from collections.abc import Callable
from functools import partial
from zoneinfo import ZoneInfo

from lector.adapters.bookroll.event_log import read_row
from lector.adapters.parsed_records import (
    Action,
    DifficultMarker,
    FileView,
    MaterialChanged,
    OtherEvent,
    ParsedRecord,
    Rejected,
    Void,
)
from lector.adapters.xapi import validation
from lector.adapters.xapi.dialects import bookroll, custom, ebook, h5p, moodle
from lector.adapters.xapi.envelopes import UNDECODABLE, UnwrappedStatement, unwrap
from lector.adapters.xapi.json_stream import nests_deeper
from lector.adapters.xapi.other_statements import course_and_activity
from lector.adapters.xapi.outgoing.base import VOIDED
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import InvalidStatement, Statement, decode
from lector.adapters.xapi.validation import context_activities
from lector.scoring.reading.events import OTHER, STAY, Event

Dialect = Callable[[Statement, bytes, ReaderSettings], Action | MaterialChanged | None]
"""Given a statement and its JSON. Returns None if it is not this dialect's, and raises InvalidStatement
if it is but lacks something. OTHER claims a material's statement that is not about reading."""
DIALECTS: dict[str, Dialect] = {
    "bookroll": bookroll.read,
    "h5p": h5p.read,
    "moodle-book": moodle.read,
    "ebook": ebook.read,
}
"""Tried in this order: the e-book profile's verbs are the least particular, so it comes last."""

# What `dialects_of` calls the rest.
BOOKROLL_CSV = "bookroll-csv"
MOODLE_FILE_VIEW = "moodle-file-view"
NOT_READING = "other"
UNREADABLE = "unreadable"

_OURS = "urn:lector:"
_NO_ACTION: Action = (OTHER, None, None, None, None)


class StatementParser:
    """Parses any envelope, and recognises the dialect statement by statement. Threads may share one."""

    def __init__(self, settings: ReaderSettings) -> None:
        self.settings = settings
        self._max_bytes, self._max_nesting = settings.max_record_bytes, settings.max_nesting
        self._zone = ZoneInfo(settings.assumed_time_zone)
        self._dialects: list[tuple[str, Dialect]] = [
            *((described.name, partial(custom.read, described)) for described in settings.described),
            *DIALECTS.items(),
        ]

    def read(
        self, value: bytes | None, source: str, now_us: int, fallback_us: int | None = None
    ) -> list[ParsedRecord]:
        """Parse a record; never raises. `fallback_us` dates a statement with no `timestamp` or `stored`."""
        if not value:
            return []
        # Most records are one plain statement.
        if len(value) <= self._max_bytes and not nests_deeper(value, self._max_nesting):
            try:
                statement = decode(value)
                if statement.verb.id:
                    parsed = self._parse(statement, value, now_us, fallback_us)
                    return [parsed] if parsed else []
            except (InvalidStatement, *UNDECODABLE):
                pass  # The general path finds the reason.
        records = (
            self._parse_or_reject(found, source, now_us, fallback_us)
            for found in unwrap(value, self.settings)
        )
        return [parsed for parsed in records if parsed]

    def dialects_of(self, value: bytes | None) -> list[str]:
        """Return the dialect of each statement in a record, whether or not it would be rejected."""
        return [self._name(found) for found in unwrap(value or b"", self.settings)]

    def _parse_or_reject(
        self, found: UnwrappedStatement, source: str, now_us: int, fallback_us: int | None
    ) -> ParsedRecord | None:
        try:
            if found.row is not None:
                return read_row(found.row, self.settings, now_us)
            if found.statement is None or (found.fault and self._reading_dialect(found.statement, found.raw)):
                raise InvalidStatement(found.fault)
            return self._parse(found.statement, found.raw, now_us, fallback_us)
        except InvalidStatement as error:
            return Rejected(source, str(error), found.raw, fallback_us)
        except UNDECODABLE:
            return Rejected(
                source, "malformed statement: text not in UTF-8, or a number out of range", found.raw
            )

    def _parse(
        self, statement: Statement, raw: bytes, now_us: int, fallback_us: int | None
    ) -> ParsedRecord | None:
        verb = statement.verb.id
        if verb == VOIDED:
            return _void(statement)
        if verb.startswith(_OURS):
            return None
        for _, dialect in self._dialects:
            if action := dialect(statement, raw, self.settings):
                break
        if isinstance(action, MaterialChanged):
            return MaterialChanged(action.material, validation.uuid_bytes(statement.id))
        operation, material, left, shown, duration_us = action or _NO_ACTION
        try:
            learner = validation.learner_of(statement.actor)
            time_us = validation.plausible(self._time_us(statement, fallback_us), now_us)
        except InvalidStatement:
            if operation == OTHER:
                return None
            raise
        id, spelling = validation.uuid_bytes(statement.id), validation.spelling_of(statement.actor)
        if operation == OTHER:
            courses, activity, outcome = course_and_activity(statement, raw, material)
            fields = (learner, time_us, OTHER, material, None, None, None, id, spelling)
            if action is None and (file := moodle.viewed_file(statement)):
                return FileView(*fields, courses=courses, activity=activity, file=file)
            if courses:
                return OtherEvent(*fields, courses=courses, activity=activity, outcome=outcome)
        if (
            operation == STAY
            and dialect is bookroll.read
            and (change := bookroll.difficult_marker(statement))
        ):
            return DifficultMarker(
                learner, time_us, STAY, material, left, shown, None, id, spelling, change=change
            )
        return Event(learner, time_us, operation, material, left, shown, duration_us, id, spelling)

    def _time_us(self, statement: Statement, fallback_us: int | None) -> int:
        if stamp := statement.timestamp or statement.stored:
            return validation.time_us(stamp, self._zone)
        if fallback_us is None:
            raise InvalidStatement("no usable time: the statement has neither timestamp nor stored")
        return fallback_us

    def _name(self, found: UnwrappedStatement) -> str:
        if found.statement is None:
            return UNREADABLE if found.row is None else BOOKROLL_CSV
        fallback = MOODLE_FILE_VIEW if moodle.viewed_file(found.statement) else NOT_READING
        return self._reading_dialect(found.statement, found.raw) or fallback

    def _reading_dialect(self, statement: Statement, raw: bytes) -> str | None:
        for name, dialect in self._dialects:
            try:
                action = dialect(statement, raw, self.settings)
            except (InvalidStatement, *UNDECODABLE):
                return name
            if action:
                return None if isinstance(action, MaterialChanged) or action[0] == OTHER else name
        return None


def _void(statement: Statement) -> Void | None:
    if any(category.startswith(f"{_OURS}profile") for category in context_activities(statement).categories):
        return None
    if not (target := validation.uuid_bytes(statement.object.id)):
        raise InvalidStatement("the statement to void is not named by a UUID")
    return Void(target)
