"""The entry point of the derive stage."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, bindparam, update

from lector.connector.config.settings import StatementSettings
from lector.connector.pipeline.derive import affected_days, totals
from lector.connector.pipeline.derive.attribution import SlideTimeBuilder
from lector.connector.pipeline.derive.claims import Claim, claim
from lector.connector.store import bulk, identities, surrogate_ids
from lector.connector.store.bulk import Row
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.database import Store
from lector.connector.store.rule_history import rule_history
from lector.connector.store.schema.courses import members
from lector.connector.store.schema.times import pending
from lector.connector.store.shared_state import SharedCounter, counter
from lector.scoring.reading.events import SECOND, Event, Material
from lector.scoring.reading.rule import visits_under

_MARKS_PER_TRANSACTION = 400


def derive(store: Store, cache: CourseCache, settings: StatementSettings) -> Iterator[int]:
    """One pass over the dirty marks. Yields the learner-days done after each transaction; stop at will."""
    while identities.resolve_batch(store):
        yield 0
    after: int | None = 0
    while after is not None:
        with store.write() as db:
            claims, after = claim(db, after, _MARKS_PER_TRANSACTION)
            if claims:
                _schedule(db, claims, _recompute(db, cache.using(db), claims), settings)
        yield sum(len(work.days) for work in claims)


def _recompute(db: Connection, cache: CourseCache, claims: Sequence[Claim]) -> set[Row]:
    rules = rule_history(db)
    watermark = counter(db, SharedCounter.RETENTION_WATERMARK)
    written, read = affected_days.reach(db, claims, [rule for _, rule in rules])
    placed = SlideTimeBuilder(cache, _teachers(db, claims))
    materials: dict[int, Material] = {}
    numbers: dict[Material, int] = {}
    replaced: set[Row] = set()
    for work in claims:
        rows = affected_days.load(db, work, read[work.learner])
        for number, material in surrogate_ids.materials_by_number(
            db, {r[2] for r in rows} - materials.keys() - {None}
        ).items():
            materials[number], numbers[material] = material, number
        events = [
            Event("", time_us, operation, materials.get(material), left, shown, duration_us)
            for time_us, operation, material, left, shown, duration_us in rows
        ]
        days = {day for day in written[work.learner] if day >= watermark}
        placed.add(work.learner, visits_under(events, rules), days, numbers)
        replaced.update((day, owner) for day in days for owner in work.owners)
    return totals.replace_days(db, cache, placed, replaced)


def _teachers(db: Connection, claims: Sequence[Claim]) -> set[tuple[int, int]]:
    """(course, learner) for the courses that these learners teach."""
    learner_of = {number: work.learner for work in claims for number in work.identifiers}
    rows = bulk.select(db, members, "learner", [(n,) for n in learner_of], columns="course learner teacher")
    return {(course, learner_of[number]) for course, number, teacher in rows if teacher}


def _schedule(db: Connection, claims: Sequence[Claim], cells: set[Row], settings: StatementSettings) -> None:
    due = {
        owner: work.since_us + round(settings.longest_wait_s * SECOND)
        for work in claims
        for owner in work.owners
    }
    closed = {
        work.learner: min(due[work.learner], work.closed_us + round(settings.after_close_s * SECOND))
        for work in claims
        if work.closed_us is not None
    }
    if closed:
        # A closing event that changes no total still sends the changes before it.
        later = (pending.c.learner == bindparam("who")) & (pending.c.due_us > bindparam("due"))
        hurry = update(pending).where(later).values(due_us=bindparam("due"))
        db.execute(hurry, [{"who": learner, "due": due_us} for learner, due_us in closed.items()])
    due |= closed
    totals.announce(db, {cell: due[cell[2]] for cell in cells})
