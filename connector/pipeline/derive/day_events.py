"""Loads the events of claimed days. A day with more reading events than anybody can make is set aside."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import Connection, func, select

from lector.connector.pipeline.derive.claims import Claim
from lector.connector.store import bulk, surrogate_ids
from lector.connector.store.actions import page_endings
from lector.connector.store.events import IS_READING, MOST_EVENTS_A_DAY
from lector.connector.store.rows import LearnerDay, Row
from lector.connector.store.schema.events import events, set_aside
from lector.scoring.reading.events import DAY, Event, Material

_CLAIMS_PER_QUERY = 100
_NOT_VOIDED = events.c.voided == 0


class _StoredEvent(Row, frozen=True):
    learner: int
    time_us: int
    operation: int
    material: int | None
    page_left: int | None
    page_shown: int | None
    duration_us: int | None


class _Size(Row, frozen=True):
    events: int


class DayEvents:
    """Loads events within one transaction. `numbers` has the number of each material that they name."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self.numbers: dict[Material, int] = {}
        self._materials: dict[int | None, Material] = {}
        self._loaded: set[LearnerDay] = set()
        self._set_aside: dict[LearnerDay, _Size] = {}

    def of(
        self, claims: Sequence[Claim], days: Mapping[int, set[int]]
    ) -> Iterator[tuple[Claim, list[Event]]]:
        """Yield each claim with its learner's events of these UTC days."""
        named = self._materials.get
        for start in range(0, len(claims), _CLAIMS_PER_QUERY):
            some = claims[start : start + _CLAIMS_PER_QUERY]
            keys = {
                work.learner: [LearnerDay(one, day) for one in work.identifiers for day in days[work.learner]]
                for work in some
            }
            rows = self._by_identifier([key for theirs in keys.values() for key in theirs])
            for work in some:
                stored = [row for one in work.identifiers for row in rows[one]]
                read = filter(None, map(named, {row.material for row in stored}))
                theirs = [
                    Event(
                        "",
                        r.time_us,
                        r.operation,
                        named(r.material),
                        r.page_left,
                        r.page_shown,
                        r.duration_us,
                    )
                    for r in stored
                ]
                yield work, theirs + page_endings(self._db, keys[work.learner], read)

    def save_set_aside(self) -> None:
        """Record which of the loaded days are set aside."""
        stored = bulk.select_by(
            self._db, set_aside.c.learner, {day.learner for day in self._loaded}, LearnerDay
        )
        bulk.delete(self._db, set_aside, self._loaded.intersection(stored).difference(self._set_aside))
        bulk.save(self._db, set_aside, self._set_aside)

    def _by_identifier(self, days: Sequence[LearnerDay]) -> dict[int, list[_StoredEvent]]:
        self._loaded.update(days)
        rows = bulk.select(
            self._db, events, days, _StoredEvent, where=_NOT_VOIDED, limit=MOST_EVENTS_A_DAY + 1
        )
        if len(rows) > MOST_EVENTS_A_DAY:
            rows = self._without_floods(rows)
        new = [number for number in {row.material for row in rows} - self._materials.keys() if number]
        for number, material in surrogate_ids.materials_by_number(self._db, new).items():
            self._materials[number], self.numbers[material] = material, number
        by_identifier = defaultdict(list)
        for row in rows:
            by_identifier[row.learner].append(row)
        return by_identifier

    def _without_floods(self, rows: list[_StoredEvent]) -> list[_StoredEvent]:
        """Set aside each day that reached the query's limit, or load it whole if little of it is reading."""
        sizes = Counter([(row.learner, row.time_us // DAY) for row in rows])
        cut_short = {day for day, size in sizes.items() if size > MOST_EVENTS_A_DAY}
        kept = [row for row in rows if (row.learner, row.time_us // DAY) not in cut_short]
        for learner, utc_day in cut_short:
            day, count = LearnerDay(learner, utc_day), select(func.count()).select_from(events)
            size = self._db.execute(
                count.filter_by(learner=learner, utc_day=utc_day).where(IS_READING)
            ).scalar_one()
            if size > MOST_EVENTS_A_DAY:
                self._set_aside[day] = _Size(size)
            else:
                kept += bulk.select(self._db, events, [day], _StoredEvent, where=_NOT_VOIDED)
        return kept
