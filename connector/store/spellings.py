"""Keeps how the event sources spell each identifier, because an LRS compares agents letter by letter."""

from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import Connection, tuple_

from lector.connector.store import bulk, surrogate_ids
from lector.connector.store.rows import Row
from lector.connector.store.schema.events import spellings
from lector.scoring.reading.events import OTHER, Event

_RANK = (spellings.c.reading, spellings.c.time_us, spellings.c.spelling)
_OUTRANKS = tuple_(*map(bulk.excluded, _RANK)) > tuple_(*_RANK)


class _SpellingRow(Row, frozen=True):
    learner: int
    reading: bool
    time_us: int
    spelling: str


def save_spellings(db: Connection, events: Iterable[Event], numbers: Mapping[str, int]) -> None:
    """Keep the spelling of each identifier's newest reading, or else that of its newest other statement."""
    best: dict[str, tuple[bool, int, str]] = {}
    for event in events:
        rank = (event.operation != OTHER, event.time_us, event.spelling or event.learner)
        if rank >= best.get(event.learner, rank):
            best[event.learner] = rank
    rows = [_SpellingRow(numbers[key], *rank) for key, rank in best.items() if key in numbers]
    bulk.upsert(db, spellings, sorted(rows), where=_OUTRANKS)


def spelt(db: Connection, numbers: Collection[int]) -> dict[int, str]:
    """Return these identifiers as our statements write them. An erased learner is left out."""
    written = bulk.lookup(db, spellings.c.learner, numbers, spellings.c.spelling)
    return surrogate_ids.learner_keys(db, numbers) | written
