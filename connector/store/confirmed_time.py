"""Keeps the confirmed time, by which data is deleted. It follows the clock, except when that jumps ahead."""

from sqlalchemy import Connection, exists, func, select

from lector.connector.store.database import Store, now_us, upsert
from lector.connector.store.schema.base import counters
from lector.connector.store.schema.events import events, feeds, learners, materials, spellings
from lector.connector.store.shared_state import SharedCounter, counter
from lector.scoring.reading.events import BY_TEXT, DAY

LONGEST_STEP_US = DAY
_WITNESSES = 10


def confirm_clock(store: Store, *, by_hand: bool = False) -> int:
    """Store and return the confirmed time. `by_hand` is an administrator's word that the clock is right."""
    with store.write() as db:
        time_us = now_us(db) if by_hand else confirmed_us(db)
        upsert(db, counters, name=SharedCounter.CONFIRMED_TIME.value, value=time_us)
    return time_us


def confirmed_us(db: Connection) -> int:
    """Return the clock's time, or the last confirmed one after a jump that the events do not bear out."""
    now = now_us(db)
    last = counter(db, SharedCounter.CONFIRMED_TIME) or db.scalar(select(func.max(feeds.c.polled_us))) or now
    return now if now - last <= LONGEST_STEP_US or _events_agree(db, now // DAY) else last


def _events_agree(db: Connection, today: int) -> bool:
    """Check that ten learners have read today or yesterday, or half of those who read at all.

    One device may be wrong too, and the built-in reader's events are stamped by our own clock.
    """
    stamped_elsewhere = (materials.c.id == events.c.material) & ~materials.c.revision.startswith(BY_TEXT)
    recent = select(events.c.learner).where(events.c.utc_day.between(today - 1, today), stamped_elsewhere)
    agreeing = len(db.scalars(recent.distinct().limit(_WITNESSES)).all())
    never_read = exists().where(spellings.c.learner == learners.c.id, ~spellings.c.reading)
    known = len(db.scalars(select(learners.c.id).where(~never_read).limit(2 * _WITNESSES)).all())
    return 2 * agreeing >= max(1, known)
