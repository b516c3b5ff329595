"""Turns the built-in reader's reports into statements, which are counted and also sent to the LRS."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from lector.adapters.lrs.sink import LrsSink
from lector.adapters.materials.course_config import is_iri
from lector.adapters.xapi.outgoing.reader_events import deck_iri, reading
from lector.adapters.xapi.parser import StatementParser
from lector.connector.pipeline.ingest.stage import store_records
from lector.connector.store import bulk
from lector.connector.store.checkpoints import note_activity
from lector.connector.store.database import Store
from lector.connector.store.days import UNKNOWN, day_number
from lector.connector.store.events import opening_times
from lector.connector.store.last_slides import LastSlide, save_last_slide
from lector.connector.store.outbox import OutboxRow, enqueue
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.deck_revision import current_revision
from lector.connector.store.queries.matrix import StoredDeck
from lector.connector.store.rows import Row
from lector.connector.store.schema.outbox import statements
from lector.connector.store.spellings import spelt
from lector.scoring.reading.events import BY_TEXT, CLOSE, MOVE, OPEN, SECOND, Event, Material

_SOURCE = "reader"
MOST_ACTIONS = 200
_SLACK_US = 30 * SECOND
_OPERATIONS = {"open": OPEN, "turn": MOVE, "close": CLOSE}


class ShownDeck(NamedTuple):
    """The deck revision that the reader showed to a learner, and the time in which they may have read it."""

    course: StoredCourse
    learner: str
    learner_number: int
    deck_key: str
    material: Material
    label: str
    pages: int
    since_us: int
    until_us: int


class ReportedAction(BaseModel):
    """One thing that a learner did. `at` is in milliseconds by the server's clock, which the page follows."""

    kind: Literal["open", "turn", "close"]
    at: int
    left: int | None = None
    shown: int | None = None


class Report(BaseModel):
    ticket: str
    actions: list[ReportedAction] = Field(max_length=MOST_ACTIONS)


class Receipt(BaseModel):
    """How many of a report's actions were stored, and the deck's current revision."""

    recorded: int
    revision: int | None


class _QueuedStatement(Row, frozen=True):
    course: int
    day: int
    learner: int
    uuid: str


def record(
    store: Store, parser: StatementParser, shown: ShownDeck, actions: Sequence[ReportedAction]
) -> Receipt:
    """Store the actions that are possible, and queue their statements. Doing it again changes nothing."""
    course, now = shown.course, store.clock()
    possible = [action for action in actions if _is_possible(action, shown, now)]
    with store.read() as db:
        actor = spelt(db, [shown.learner_number]).get(shown.learner_number, shown.learner)
        openings = _openings(db, shown, possible, now)
    rows: dict[bytes | None, OutboxRow] = {}
    sent: dict[str, bytes] = {}
    for action in possible:
        time_us, operation = action.at * 1000, _OPERATIONS[action.kind]
        duration_us = _since_opening(openings, time_us) if operation == CLOSE else None
        event = Event(actor, time_us, operation, shown.material, action.left, action.shown, duration_us)
        uuid, body = reading(event, shown.label, course.language)
        sent[uuid] = body
        learner_day = (course.number, day_number(course.calendar.day_of(time_us)), shown.learner_number)
        rows[UUID(uuid).bytes] = OutboxRow(
            uuid, body, *learner_day, 0, UNKNOWN, 0, now, time_us, LrsSink.name
        )
    # The statements go through the parser, so that a copy which comes back from the LRS is the same event.
    records = [one for body in sent.values() for one in parser.read(body, _SOURCE, now)]
    with store.write() as db:
        events, _ = store_records(db, records)
        enqueue(db, _not_yet_queued(db, [rows[event.id] for event in events]))
        revision = current_revision(db, course.number, shown.deck_key)
        if events:
            _note_last_slide(db, shown, events)
            note_activity(db, _SOURCE, max(event.time_us for event in events))
    return Receipt(recorded=len(events), revision=revision)


def material_id(course: str, deck: StoredDeck, decks: Iterable[StoredDeck]) -> str:
    """Return an address that only this deck has, or else our own id for it."""
    others = (other for other in decks if other.number != deck.number and other.position is not None)
    shared = {name for other in others for name in other.ids}
    return next(
        (name for name in deck.ids if is_iri(name) and name not in shared), deck_iri(course, deck.key)
    )


def _is_possible(action: ReportedAction, shown: ShownDeck, now: int) -> bool:
    pages = ((action.left, action.kind != "open"), (action.shown, action.kind == "turn"))
    pages_fit = all(1 <= (page or 0) <= shown.pages if needed else page is None for page, needed in pages)
    return pages_fit and shown.since_us - _SLACK_US <= action.at * 1000 <= min(
        now + _SLACK_US, shown.until_us
    )


def _openings(db: Connection, shown: ShownDeck, actions: Sequence[ReportedAction], now: int) -> list[int]:
    """Return when the deck was opened, as far as this report's closings need to know it."""
    if not any(action.kind == "close" for action in actions):
        return []
    span = (shown.since_us - _SLACK_US, min(now + _SLACK_US, shown.until_us))
    stored = opening_times(db, shown.learner_number, shown.material.id, *span)
    reported = [action.at * 1000 for action in actions if action.kind == "open"]
    return [*stored, *reported] or [shown.since_us]


def _since_opening(openings: Sequence[int], time_us: int) -> int:
    return time_us - max((opened for opened in openings if opened < time_us), default=time_us)


def _note_last_slide(db: Connection, shown: ShownDeck, events: Sequence[Event]) -> None:
    if seen := [(event.time_us, page) for event in events if (page := event.shown or event.left)]:
        (time_us, page), text = max(seen), shown.material.revision.removeprefix(BY_TEXT)
        deck = (shown.course.number, shown.deck_key, text)
        save_last_slide(db, LastSlide(shown.learner_number, *deck, page, time_us))


def _not_yet_queued(db: Connection, rows: Sequence[OutboxRow]) -> list[OutboxRow]:
    """Leave out the rows that an earlier copy of the report queued."""
    keys = [_QueuedStatement(row.course, row.day, row.learner, row.uuid) for row in rows]
    queued = {one.uuid for one in bulk.select(db, statements, keys, _QueuedStatement)}
    return [row for row in rows if row.uuid not in queued]
