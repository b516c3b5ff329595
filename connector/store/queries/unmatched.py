"""Reading that matches no deck, or several."""

from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection, func, literal_column, select

from lector.connector.store import surrogate_ids
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.days import day_date
from lector.connector.store.schema.times import readings
from lector.scoring.reading.events import DAY, SECOND, Material
from lector.scoring.reading.matching import DeckIndex, KnownDeck, is_other_course

# Spelt out, because a partial index is not used for a bound value.
IS_UNMATCHED = readings.c.course == literal_column("0")


@dataclass(frozen=True, slots=True)
class UnmatchedReading:
    """One material's unmatched reading. `course` is as stated, and `candidates` are (course, deck)."""

    material: str
    course: str
    seconds: float
    learners: int
    last_day: date
    reason: str
    candidates: tuple[tuple[str, str], ...]


def unmatched_materials(db: Connection) -> dict[int, Material]:
    return surrogate_ids.materials_by_number(
        db, db.scalars(select(readings.c.material).where(IS_UNMATCHED).distinct()).all()
    )


def unmatched_seconds(db: Connection) -> float:
    return int(db.scalar(select(func.sum(readings.c.time_us)).where(IS_UNMATCHED)) or 0) / SECOND


def unmatched_reading(db: Connection) -> list[UnmatchedReading]:
    """Return the unmatched reading of each material, the longest first."""
    sums = (func.sum(readings.c.time_us), func.count(readings.c.learner.distinct()), func.max(readings.c.day))
    rows = db.execute(
        select(readings.c.material, *sums).where(IS_UNMATCHED).group_by(readings.c.material)
    ).all()
    materials = surrogate_ids.materials_by_number(db, [row[0] for row in rows])
    index = CourseCache().using(db).index
    found = []
    for number, time_us, learners, day in rows:
        material = materials[number]
        reason, decks = why_unmatched(index, material, day * DAY + DAY // 2)
        candidates = tuple((deck.course.ids[0], deck.name) for deck in decks)
        amount = (int(time_us) / SECOND, learners, day_date(day))
        found.append(UnmatchedReading(material.id, material.course, *amount, reason, candidates))
    return sorted(found, key=lambda one: (-one.seconds, one.material))


def why_unmatched(index: DeckIndex, material: Material, time_us: int) -> tuple[str, list[KnownDeck]]:
    matches, _ = index.match(material, time_us)
    if len(matches) > 1:
        reason = "several decks fit: give the courses their days or ids, or the deck its id"
        return reason, [match.deck for match in matches]
    by_id, by_name = index.candidates(material)
    if not (decks := by_id or by_name):
        return "no deck has this id or name", []
    if not by_id:
        decks = [deck for deck in by_name if not is_other_course(material.course, deck.course.ids)]
    if not decks:
        reason = "the statements name another course than the decks of this name are in"
        return f"{reason}; it counts once that course is followed and has the deck", by_name
    if not any(deck.course.calendar.runs_at(time_us) or material.course in deck.course.ids for deck in decks):
        return "read outside the course's first and last day: widen them if it should count", decks
    if material.pages_by_id:
        return "the deck was deleted, or has no chapter ids", decks
    return f"the deck was deleted{f', or lacks version {material.label}' * bool(material.label)}", decks
