"""Lets a student add, edit and remove their own annotations. Repeating a request changes nothing."""

from typing import Annotated, Self
from uuid import UUID, uuid5

from msgspec.structs import replace
from pydantic import AfterValidator, BaseModel, Field, model_validator
from sqlalchemy import Connection

from lector.adapters.xapi.outgoing.annotation import AnnotationFacts, annotated
from lector.connector.access.decks import open_deck
from lector.connector.access.errors import AccessDenied
from lector.connector.access.sessions import User
from lector.connector.pipeline.ingest.reader_reports import material_id
from lector.connector.store import annotations
from lector.connector.store.annotations import Annotation, Kind, annotations_of, slides_of_revision
from lector.connector.store.database import now_us
from lector.connector.store.days import UNKNOWN, day_number
from lector.connector.store.locks import wait_for_learner
from lector.connector.store.outbox import OutboxRow, enqueue
from lector.connector.store.queries.matrix import stored_decks
from lector.connector.store.spellings import spelt

LONGEST_NOTE, LONGEST_QUOTE, LONGEST_CONTEXT = 2000, 1000, 32
MOST_IN_DECK = 500
LIMITS = {"note": LONGEST_NOTE, "quote": LONGEST_QUOTE, "context": LONGEST_CONTEXT, "in_deck": MOST_IN_DECK}
"""What the reader tells a student before it sends anything."""
_ONE_PER_SLIDE = ("bookmark", "stuck")

Number = Annotated[int, Field(ge=1, lt=2**31)]
# PostgreSQL stores no NUL.
_Text = Annotated[str, Field(strict=True), AfterValidator(lambda text: text.replace("\0", "\ufffd"))]


class AnnotationInput(BaseModel):
    """An annotation on a page of the deck revision that the reader showed.

    `was` is the note's text before this edit.
    """

    deck: Number
    revision: Number
    page: Number
    kind: Kind
    quote: _Text = Field("", max_length=LONGEST_QUOTE)
    prefix: _Text = Field("", max_length=LONGEST_CONTEXT)
    suffix: _Text = Field("", max_length=LONGEST_CONTEXT)
    note: _Text = Field("", max_length=LONGEST_NOTE)
    was: _Text = Field("", max_length=LONGEST_NOTE)

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if (self.kind == "highlight") != bool(self.quote.strip()):
            raise ValueError("a highlight, and nothing else, has a quote")
        if self.kind != "highlight" and (self.kind == "note") != bool(self.note.strip()):
            raise ValueError("a note needs text, and only a highlight may have some too")
        return self


def in_revision(db: Connection, user: User, deck: int, revision: int) -> list[tuple[Annotation, int]]:
    """Return the student's annotations on the slides of a deck revision, each with its page there."""
    open_deck(db, user, deck)
    pages = {slide: page for page, slide in enumerate(slides_of_revision(db, deck, revision), 1)}
    own = annotations_of(db, user.course.number, user.session.learner, deck)
    return [(one, pages[one.slide]) for one in own if one.slide in pages]


def save(user: User, id: UUID, sent: AnnotationInput) -> None:
    """Add an annotation, or change its note. Raises AccessDenied.

    If the note was changed elsewhere meanwhile, this text becomes a second note, so that neither is lost.
    """
    with user.store.write() as db:
        own = _locked_annotations(db, user)
        open_deck(db, user, sent.deck)
        if stored := own.get(str(id)):
            if stored.note == sent.note:
                return
            if (stored.note, stored.kind) == (sent.was, sent.kind):
                annotations.save(db, replace(stored, note=sent.note, changed_us=now_us(db)))
                return
            id = uuid5(id, sent.note)
        if str(id) not in own:
            _add(db, user, str(id), sent, [one for one in own.values() if one.deck == sent.deck])


def remove(user: User, id: UUID) -> None:
    """Remove an annotation, even from a deck that the student may no longer open."""
    with user.store.write() as db:
        own = _locked_annotations(db, user)
        if stored := own.get(str(id)):
            # Two identifiers may each have had one before they were known to be one learner.
            twins = [one for one in own.values() if _is_twin(one, stored)]
            annotations.erase(db, twins or [stored])
            for one in twins or [stored]:
                _emit(db, user, one, removed=True)


def _locked_annotations(db: Connection, user: User) -> dict[str, Annotation]:
    """Wait for this student's other changes, and return their annotations by id."""
    if not wait_for_learner(db, user.session.learner):
        raise AccessDenied("erased_since")
    return {one.id: one for one in annotations_of(db, user.course.number, user.session.learner)}


def _add(db: Connection, user: User, id: str, sent: AnnotationInput, in_deck: list[Annotation]) -> None:
    slides, now = slides_of_revision(db, sent.deck, sent.revision), now_us(db)
    if sent.page > len(slides):
        raise AccessDenied("no_deck")
    place = (user.course.number, user.session.learner, id, sent.deck, slides[sent.page - 1])
    texts = (sent.quote, sent.prefix, sent.suffix, sent.note)
    new = Annotation(*place, sent.kind, *texts, now, now, user.settings.statements.annotations)
    if any(_is_twin(one, new) for one in in_deck):
        return
    if len(in_deck) >= MOST_IN_DECK:
        raise AccessDenied("too_many_annotations")
    annotations.save(db, new)
    _emit(db, user, new, removed=False)


def _is_twin(one: Annotation, other: Annotation) -> bool:
    same_slide = (one.deck, one.slide) == (other.deck, other.slide)
    return same_slide and one.kind == other.kind and one.kind in _ONE_PER_SLIDE


def _emit(db: Connection, user: User, one: Annotation, *, removed: bool) -> None:
    """Queue a statement. An annotation that was made while the setting was off never gets one."""
    if not (one.emitted and user.settings.statements.annotations):
        return
    course, now = user.course, now_us(db)
    decks = stored_decks(db, course.number)
    deck, learner = decks[one.deck], spelt(db, [one.learner])[one.learner]
    about = (course.id, material_id(course.id, deck, decks.values()), deck.label)
    facts = AnnotationFacts(one.id, one.kind, learner, *about, one.slide, deck.page_of(one.slide))
    learner_day = (course.number, day_number(course.calendar.day_of(now)), one.learner)
    enqueue(db, [OutboxRow(*annotated(facts, now, removed=removed), *learner_day, 0, UNKNOWN, 0, now, now)])
