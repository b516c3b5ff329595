"""Turns the built-in reader's reports into statements, which are counted and also sent to the LRS."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from lector.adapters.lrs.sink import LrsSink
from lector.adapters.materials.course_config import is_iri
from lector.adapters.xapi.outgoing.reader_events import deck_iri, reading
from lector.adapters.xapi.parser import StatementParser
from lector.connector.config.settings import Settings
from lector.connector.pipeline.ingest.stage import ingest
from lector.connector.store.checkpoints import Checkpoint
from lector.connector.store.database import Store
from lector.connector.store.days import UNKNOWN, day_number
from lector.connector.store.outbox import OutboxRow, enqueue
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import StoredDeck, stored_decks
from lector.connector.store.schema.events import events
from lector.connector.store.schema.outbox import statements
from lector.scoring.reading.events import CLOSE, MOVE, OPEN, SECOND, Event, Material

_SOURCE = "reader"
MOST_ACTIONS = 200
_SLACK_US = 30 * SECOND
_OPERATIONS = {"open": OPEN, "turn": MOVE, "close": CLOSE}


class ShownDeck(NamedTuple):
    """The deck that the reader showed to a learner, with its number of pages and the time it was opened."""

    course: StoredCourse
    learner: str
    learner_number: int
    deck: int
    pages: int
    since_us: int


class ReportedAction(BaseModel):
    """One thing that a learner did. `at` is in milliseconds by the server's clock, which the page follows."""

    kind: Literal["open", "turn", "close"]
    at: int
    left: int | None = None
    shown: int | None = None


class Report(BaseModel):
    ticket: str
    actions: list[ReportedAction] = Field(max_length=MOST_ACTIONS)


def record(store: Store, settings: Settings, shown: ShownDeck, actions: Sequence[ReportedAction]) -> int:
    """Store the actions that are possible, and return their number. Storing them again changes nothing."""
    course, now = shown.course, store.clock()
    with store.read() as db:
        decks = stored_decks(db, course.number)
    deck = decks[shown.deck]
    material = Material(_deck_id(course.id, deck, decks.values()), course.id)
    rows: dict[str, OutboxRow] = {}
    for action in (action for action in actions if _is_possible(action, shown, now)):
        time_us = action.at * 1000
        event = Event(shown.learner, time_us, _OPERATIONS[action.kind], material, action.left, action.shown)
        uuid, body = reading(event, deck.label)
        learner_day = (course.number, day_number(course.calendar.day_of(time_us)), shown.learner_number)
        rows[uuid] = OutboxRow(uuid, body, *learner_day, 0, UNKNOWN, 0, now, time_us, LrsSink.name)
    # The statements go through the parser, so that a copy which comes back from the LRS is the same event.
    read = StatementParser(settings.readers).read
    ingest(store, [one for row in rows.values() for one in read(row.body, _SOURCE, now)], Checkpoint(_SOURCE))
    with store.write() as db:
        enqueue(db, _not_yet_queued(db, shown, list(rows.values())))
    return len(rows)


def _is_possible(action: ReportedAction, shown: ShownDeck, now: int) -> bool:
    pages = ((action.left, action.kind != "open"), (action.shown, action.kind == "turn"))
    pages_fit = all(1 <= (page or 0) <= shown.pages if needed else page is None for page, needed in pages)
    return pages_fit and shown.since_us - _SLACK_US <= action.at * 1000 <= now + _SLACK_US


def _deck_id(course: str, deck: StoredDeck, decks: Iterable[StoredDeck]) -> str:
    """Return an address that only this deck has, or else our own id for it."""
    shared = {
        name for other in decks if other is not deck and other.position is not None for name in other.ids
    }
    return next(
        (name for name in deck.ids if is_iri(name) and name not in shared), deck_iri(course, deck.key)
    )


def _not_yet_queued(db: Connection, shown: ShownDeck, rows: Sequence[OutboxRow]) -> list[OutboxRow]:
    """Return the rows whose events ingest kept, unless an earlier copy of the report queued them."""
    kept = set(db.scalars(select(events.c.id).where(events.c.id.in_([UUID(row.uuid).bytes for row in rows]))))
    own = select(statements.c.uuid).filter_by(course=shown.course.number, learner=shown.learner_number)
    queued = set(db.scalars(own.where(statements.c.day.in_({r.day for r in rows}), statements.c.topic == 0)))
    return [row for row in rows if UUID(row.uuid).bytes in kept and row.uuid not in queued]
