"""Parses the xAPI e-book profile, in its earlier and later drafts."""

import re

from lector.adapters.parsed_records import Action
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import InvalidStatement, Statement
from lector.adapters.xapi.validation import by_last_segment, context_activities, duration_us, material, page
from lector.scoring.reading.events import BY_TEXT, CLOSE, MOVE, OPEN, READ, STAY, TERMINATE

EXTENSIONS = "https://w3id.org/xapi/ebook/extensions/"
DECK_TEXT = "urn:lector:extension:deck-text"
"""Our own extension: the digest of the deck revision that the built-in reader showed."""
VERBS = {
    "http://activitystrea.ms/schema/1.0/open": OPEN,
    "http://adlnet.gov/expapi/verbs/progressed": MOVE,
    "http://activitystrea.ms/schema/1.0/read": READ,
    "http://activitystrea.ms/schema/1.0/close": CLOSE,
    "https://w3id.org/xapi/adb/verbs/bookmarked": STAY,
    "https://w3id.org/xapi/adb/verbs/noted": STAY,
    "https://w3id.org/xapi/adb/verbs/highlighted": STAY,
}
VERB_OF = {operation: verb for verb, operation in VERBS.items()}
_TERMINATED = "http://adlnet.gov/expapi/verbs/terminated"
_MOST_PAGES_IN_A_STAY = 1000
_BOOK_TYPE = re.compile("book|document|slide|pdf", re.I)
_FOREIGN_TYPE = re.compile(
    "/(video|audio|assessment|question|cmi.interaction|quiz|course|forum|discussion|application|meeting)$",
    re.I,
)


def read(statement: Statement, raw: bytes, settings: ReaderSettings) -> Action | None:
    if statement.verb.id == _TERMINATED:
        return (TERMINATE, None, None, None, None) if _is_about_the_viewer(statement) else None
    operation = VERBS.get(statement.verb.id)
    if operation is None:
        return None
    fields = by_last_segment(statement.context.extensions, statement.result.extensions)
    start, end, on = fields.get("startposition"), fields.get("endposition"), fields.get("pagenumber")
    if start is None and end is None and on is None and not _is_about_a_book(statement, operation, fields):
        return None
    text = (statement.context.extensions or {}).get(DECK_TEXT)
    revision = BY_TEXT + text if isinstance(text, str) and text else ""
    book = material(statement.object.id, context_activities(statement).likely_course, revision)
    if operation == MOVE:
        return MOVE, book, _optional(start, "startPosition"), page(end, "endPosition"), None
    if operation == OPEN:
        return OPEN, book, None, None, None
    if operation == CLOSE:
        return CLOSE, book, _optional(end, "endPosition"), None, None
    if operation == STAY:
        return STAY, book, page(on, "pageNumber"), page(on, "pageNumber"), None
    left, dwell = _optional(start, "startPosition"), duration_us(statement.result.duration)
    shown = _optional(end, "endPosition") if left else page(end, "endPosition")
    if dwell is None:
        return MOVE, book, left, shown, None
    if left and shown and abs(shown - left) >= _MOST_PAGES_IN_A_STAY:
        raise InvalidStatement(f"no page: a read may span at most {_MOST_PAGES_IN_A_STAY:,} pages")
    return READ, book, left, shown, dwell


def _optional(value: object, name: str) -> int | None:
    return None if value is None else page(value, name)


def _is_about_the_viewer(statement: Statement) -> bool:
    """Tell the end of an e-book reader from that of a video or a course module, which have the same verb."""
    if kind := statement.object.definition.type:
        return kind.lower().endswith(("/viewer", "/book"))
    return "terminationreason" in by_last_segment(statement.context.extensions)


def _is_about_a_book(statement: Statement, operation: int, fields: dict[str, object]) -> bool:
    """Tell a book from the videos, quizzes and courses that use the same verbs, when no page is given."""
    kind = statement.object.definition.type
    if operation in (OPEN, CLOSE):
        return not _FOREIGN_TYPE.search(kind)
    if kind:
        return bool(_BOOK_TYPE.search(kind))
    own_keys = any("/ebook/" in key for key in statement.result.extensions or ())
    return own_keys or not (statement.result.extensions or "endingpoint" in fields)
