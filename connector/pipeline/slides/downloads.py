"""Keeps which decks may be downloaded, and records who downloaded them. A download gives no reading time."""

from collections import Counter
from collections.abc import Collection, Container, Iterable

from sqlalchemy import Connection, delete, func, select

from lector.adapters.lrs.sink import LrsSink
from lector.adapters.xapi.outgoing.download import downloaded
from lector.connector.pipeline.ingest.reader_reports import material_id
from lector.connector.store.database import Store, insert_if_absent, now_us
from lector.connector.store.days import UNKNOWN, day_number
from lector.connector.store.outbox import OutboxRow, enqueue
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import StoredDeck, stored_decks
from lector.connector.store.schema.events import learners
from lector.connector.store.schema.reader import downloadable_decks, downloads
from lector.connector.store.spellings import spelt
from lector.scoring.reading.events import DAY, Material


def allow_download(store: Store, deck: int, *, allowed: bool) -> None:
    """Allow or forbid the download of a deck, in all its revisions to come."""
    with store.write() as db:
        if allowed:
            insert_if_absent(db, downloadable_decks, deck=deck)
        else:
            db.execute(delete(downloadable_decks).filter_by(deck=deck))


def downloadable(db: Connection, decks: Iterable[StoredDeck]) -> set[int]:
    """Return the numbers of those decks that have a PDF and may be downloaded."""
    numbers = [deck.number for deck in decks if deck.has_pictures]
    return set(db.scalars(select(downloadable_decks.c.deck).where(downloadable_decks.c.deck.in_(numbers))))


def record_download(store: Store, course: StoredCourse, deck: StoredDeck, number: int) -> None:
    """Record a learner's first download of a deck on a UTC day, and queue its statement for the LRS."""
    with store.write() as db:
        now = now_us(db)
        learner = spelt(db, [number]).get(number)
        if not learner or not insert_if_absent(
            db, downloads, deck=deck.number, learner=number, utc_day=now // DAY
        ):
            return
        material = Material(material_id(course.id, deck, stored_decks(db, course.number).values()), course.id)
        statement = downloaded(learner, material, deck.label, now)
        learner_day = (course.number, day_number(course.calendar.day_of(now)), number)
        enqueue(db, [OutboxRow(*statement, *learner_day, 0, UNKNOWN, 0, now, now, LrsSink.name)])


def download_counts(db: Connection, decks: Collection[int], students: Container[int] | None) -> Counter[int]:
    """Count, by deck, the students who have downloaded it: all, or those with these canonical numbers."""
    query = select(downloads.c.deck, func.coalesce(learners.c.canonical, learners.c.id)).distinct()
    query = query.join(learners, learners.c.id == downloads.c.learner).where(downloads.c.deck.in_(decks))
    return Counter(deck for deck, learner in db.execute(query) if students is None or learner in students)
