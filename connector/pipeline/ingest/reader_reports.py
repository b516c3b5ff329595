"""The reader's reports become statements, which are counted like any others and go to the LRS."""

from collections.abc import Sequence
from typing import Literal
from urllib.parse import quote
from uuid import UUID, uuid5

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from lector.adapters.lrs.sink import LrsSink
from lector.adapters.materials.course_config import is_iri
from lector.adapters.xapi.outgoing.base import NAMESPACE
from lector.adapters.xapi.outgoing.reader_events import reading
from lector.adapters.xapi.parser import StatementParser
from lector.connector.access.signed_tokens import SignedToken
from lector.connector.pipeline.ingest.stage import ingest
from lector.connector.store.checkpoints import Checkpoint
from lector.connector.store.days import UNKNOWN, day_number
from lector.connector.store.outbox import OutboxRow, enqueue
from lector.connector.store.queries.matrix import StoredDeck
from lector.connector.store.schema.events import events
from lector.connector.store.schema.outbox import statements
from lector.connector.web.current_user import CurrentUser
from lector.scoring.reading.events import CLOSE, MOVE, OPEN, SECOND, Event, Material

FEED = "reader"
MOST_ACTIONS = 200
_TICKET_LASTS_S = 7 * 86_400
_SLACK_US = 30 * SECOND
_OPERATIONS = {"open": OPEN, "turn": MOVE, "close": CLOSE}


class Ticket(SignedToken, frozen=True):
    """Says that this student was shown this deck, and since when. A page of another site cannot have one."""

    salt = "Ticket"
    deck: int
    pages: int
    issued_us: int


class Action(BaseModel):
    """`at` is in milliseconds by our clock, which the page was told and keeps going."""

    kind: Literal["open", "turn", "close"]
    at: int
    left: int | None = None
    shown: int | None = None


class Report(BaseModel):
    ticket: str
    actions: list[Action] = Field(max_length=MOST_ACTIONS)


def ticket_for(visitor: CurrentUser, deck: StoredDeck) -> Ticket:
    now, session = visitor.portal.store.clock(), visitor.session
    expires_s = now // SECOND + _TICKET_LASTS_S
    return Ticket(session.course, session.learner, expires_s, deck.number, len(deck.edition.slides), now)


def record(visitor: CurrentUser, ticket: Ticket, deck: StoredDeck, actions: Sequence[Action]) -> int:
    """Returns how many actions were possible, and are now durable. Recording them again changes nothing."""
    store, course, now = visitor.portal.store, visitor.course, visitor.portal.store.clock()
    material = Material(_deck_id(course.id, deck), course.id)
    frozen: dict[str, OutboxRow] = {}
    for action in (action for action in actions if _is_possible(action, ticket, now)):
        time_us = action.at * 1000
        event = Event(visitor.learner, time_us, _OPERATIONS[action.kind], material, action.left, action.shown)
        uuid, body = reading(event, deck.name)
        cell = (course.number, day_number(course.calendar.day_of(time_us)), ticket.learner)
        frozen[uuid] = OutboxRow(uuid, body, *cell, 0, UNKNOWN, 0, now, time_us, LrsSink.name)
    # Through the reader of statements, so that a copy which comes back from the LRS is the very same event.
    read = StatementParser(visitor.portal.settings.readers).read
    ingest(
        store, [outcome for row in frozen.values() for outcome in read(row.body, FEED, now)], Checkpoint(FEED)
    )
    with store.write() as db:
        enqueue(db, _untold(db, list(frozen.values())))
    return len(frozen)


def _is_possible(action: Action, ticket: Ticket, now: int) -> bool:
    told = ((action.left, action.kind != "open"), (action.shown, action.kind == "turn"))
    pages_fit = all(1 <= (page or 0) <= ticket.pages if needed else page is None for page, needed in told)
    return pages_fit and ticket.issued_us - _SLACK_US <= action.at * 1000 <= now + _SLACK_US


def _deck_id(course: str, deck: StoredDeck) -> str:
    """The deck's own address, or else one that ends in its name, by which it is matched."""
    named = f"urn:lector:deck:{uuid5(NAMESPACE, course)}/{quote(deck.name, safe='')}"
    return next(filter(is_iri, deck.ids), named)


def _untold(db: Connection, frozen: Sequence[OutboxRow]) -> list[OutboxRow]:
    """Those that ingest kept, and that an earlier copy of the report has not put in the outbox."""
    kept = set(db.scalars(select(events.c.id).where(events.c.id.in_(UUID(row.uuid).bytes for row in frozen))))
    earlier = select(statements.c.uuid).where(
        statements.c.course.in_({row.course for row in frozen}),
        statements.c.day.in_({row.day for row in frozen}),
        statements.c.learner.in_({row.learner for row in frozen}),
        statements.c.topic == 0,
    )
    queued = set(db.scalars(earlier))
    return [row for row in frozen if UUID(row.uuid).bytes in kept and row.uuid not in queued]
