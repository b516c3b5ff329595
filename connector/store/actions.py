"""Stores the statements that are not about reading. Whatever the order of arrival, the same rows remain."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from operator import attrgetter

import msgspec
from sqlalchemy import Connection

from lector.adapters.parsed_records import OtherEvent
from lector.connector.store import bulk
from lector.connector.store.activity_setting import why_off
from lector.connector.store.database import is_postgres, now_us
from lector.connector.store.results import save_results
from lector.connector.store.rows import ActionRow, LearnerDay, Row
from lector.connector.store.schema.activity import actions, arrivals, context_learners, contexts
from lector.connector.store.shared_state import SharedCounter, counter
from lector.connector.store.surrogate_ids import learner_keys, numbers_by_digest, short_digest
from lector.scoring.reading.events import DAY, OTHER, Event, Material

NOBODY = NO_CONTEXT = NO_ACTIVITY = 0


class _Context(Row, frozen=True):
    names: str


class _ContextLearner(Row, frozen=True):
    context: int
    learner: int


class _Arrival(Row, frozen=True):
    utc_day: int
    came_day: int


def save_actions(
    db: Connection, events: Sequence[Event], numbers: Mapping[str, int], voids: Collection[bytes]
) -> set[LearnerDay]:
    """Store OTHER events and voids, and return the learner-days on which a page may now end elsewhere."""
    if not (events or voids):
        return set()
    now, from_us = now_us(db), counter(db, SharedCounter.ACTIVITY_WATERMARK) * DAY
    keeps = not why_off(db)
    named = {
        one.courses for one in events if keeps and isinstance(one, OtherEvent) and one.time_us >= from_us
    }
    keys = {courses: _Context("\n".join(courses)) for courses in named if courses}
    found = numbers_by_digest(db, contexts, keys.values())
    context_of = {courses: found[key] for courses, key in keys.items()}
    rows, outcomes = [], []
    for event in events:
        courses: tuple[str, ...] = ()
        time_us, activity = event.time_us, NO_ACTIVITY
        context, outcome = NO_CONTEXT, None
        if isinstance(event, OtherEvent) and time_us >= from_us and event.courses in context_of:
            context, outcome = context_of[courses := event.courses], event.outcome
            activity = activity_hash(event.activity)
        if event.material:
            activity = -activity_hash(event.material.id)
        id = short_digest(event.id or (event.learner, time_us, courses, activity))
        rows.append(row := ActionRow(time_us // DAY, numbers[event.learner], id, time_us, context, activity))
        if outcome:
            outcomes.append((row, outcome))
    days = {LearnerDay(row.learner, row.utc_day) for row in rows}
    present = {_ContextLearner(row.context, row.learner) for row in rows if row.context}
    came = [_Arrival(day, now // DAY) for day in sorted({day.utc_day for day in days})]
    # A void writes its target's row, so that the unique id decides a race between the two.
    rows += [ActionRow(now // DAY, NOBODY, short_digest(id), now, NO_CONTEXT, NO_ACTIVITY) for id in voids]
    rows.sort(key=attrgetter("id") if is_postgres(db) else attrgetter("utc_day", "learner"))
    if bulk.insert(db, actions, rows, skip_existing=True) < len(rows):
        days.update(LearnerDay(row.learner, row.utc_day) for row in _resolve_conflicts(db, rows))
    bulk.insert(db, context_learners, sorted(present), skip_existing=True)
    bulk.insert(db, arrivals, came, skip_existing=True)
    save_results(db, outcomes)
    return days


def activity_hash(iri: str) -> int:
    """Return a positive number that tells activities apart, so that their addresses need not be kept."""
    return _hash(iri[:1000]) if iri else NO_ACTIVITY


@lru_cache(maxsize=16_384)
def _hash(iri: str) -> int:
    return int.from_bytes(blake2b(iri.encode(), digest_size=4).digest()) >> 1 or 1


def page_endings(db: Connection, days: Collection[LearnerDay], read: Iterable[Material]) -> list[Event]:
    """Return the actions of these days as events, if one of the materials that were read needs them."""
    if not (unclosed := {-activity_hash(material.id): material for material in read if not material.closes}):
        return []
    rows = bulk.select(db, actions, days, ActionRow)
    return [Event("", row.time_us, OTHER, unclosed.get(row.activity)) for row in rows]


def _resolve_conflicts(db: Connection, rows: Sequence[ActionRow]) -> list[ActionRow]:
    """Decide between rows with one id: a void wins, and else the earlier time. Returns the replaced rows."""
    stored = _stored(db, rows)
    contested = [row for row in rows if row != stored.get(row.id, row)]
    stored = _stored(db, contested, lock=True)
    rivals = [*stored.values(), *contested]
    learners = learner_keys(db, {row.learner for row in rivals})
    names = bulk.lookup(db, contexts.c.id, {row.context for row in rivals}, contexts.c.names)

    def rank(row: ActionRow) -> tuple[bool, int, bool, bytes]:
        """Order equal times by content. A copy with a course beats one from when none was kept."""
        content = msgspec.json.encode((learners.get(row.learner), names.get(row.context), row.activity))
        return row.learner != NOBODY, row.time_us, row.context == NO_CONTEXT, content

    winners = dict(stored)
    for row in contested:
        winners[row.id] = min(winners.get(row.id, row), row, key=rank)
    changed = [row for id, row in winners.items() if row != stored.get(id)]
    bulk.upsert(db, actions, changed, key=[actions.c.id])
    return [stored[row.id] for row in changed if row.id in stored and stored[row.id].learner != NOBODY]


def _stored(db: Connection, rows: Sequence[ActionRow], *, lock: bool = False) -> dict[int, ActionRow]:
    ids = sorted({row.id for row in rows})
    return {row.id: row for row in bulk.select_by(db, actions.c.id, ids, ActionRow, lock=lock)}
