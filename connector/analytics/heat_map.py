"""Builds the table of students against the decks, units or topics that a teacher opened or searched for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from sqlalchemy import Connection

from lector.connector.analytics.class_times import class_median, class_times, topic_sums
from lector.connector.analytics.scope import Scope, folded, shared
from lector.connector.analytics.topic_slides import placed_topics
from lector.connector.store.queries.matrix import StoredDeck, topic_phrases
from lector.connector.store.queries.units import StoredUnit, course_units
from lector.scoring.arrays import Floats, Ints

Level = Literal["decks", "topics"]
Among = Literal["students", "slides"]


class Part(NamedTuple):
    """A deck, a unit or a topic. `place` is the deck and the pages to show beside its name, if any."""

    kind: Literal["deck", "unit", "topic"]
    number: int
    name: str
    place: tuple[int, int, int] | None = None

    @property
    def id(self) -> str:
        return f"{self.kind}{self.number}"


@dataclass(frozen=True, slots=True)
class Selection:
    """The columns to show, and the path of parts that was opened to reach them."""

    path: tuple[Part, ...]
    columns: tuple[Part, ...]
    students: Ints | None = None
    """The places of the students whom a search found, if it found any."""
    found: bool = True
    """False if a search found nothing."""
    also_among: Among | None = None
    """Where a search found something too, which is not shown."""


@dataclass(frozen=True, slots=True)
class HeatMap:
    """The seconds of columns x students. The first row is the total of the opened part, or of the course."""

    seconds: Floats
    medians: list[float]
    learners_read: int

    @property
    def nbytes(self) -> int:
        return self.seconds.nbytes


def select_parts(
    db: Connection,
    scope: Scope,
    decks: Mapping[int, StoredDeck],
    *,
    level: Level = "decks",
    deck: int = 0,
    unit: int = 0,
    search: str = "",
    among: Among | None = None,
) -> Selection:
    """Open a unit or a deck, or else the course at a level. What no longer exists is not opened.

    A search finds students, or else decks, units and topics anywhere in the course. If it finds both, `among`
    chooses. Without that it shows the students, unless a part has exactly that name.
    """
    units = course_units(db, scope.course.number, decks) if deck or unit or search else []
    path: tuple[Part, ...] = ()
    if opened := next((one for one in units if one.number == unit), None):
        path, phrases = (_deck(opened.deck), _unit(opened)), topic_phrases(db, scope.course.number)
        columns = [Part("topic", number, phrases[number]) for number, _ in opened.topics]
    elif deck in decks:
        path, columns = (_deck(decks[deck]),), [_unit(one) for one in units if one.deck.number == deck]
    else:
        columns = _topics(db, scope, decks) if level == "topics" else list(map(_deck, decks.values()))
    if not (wanted := folded(search)):
        return Selection(path, tuple(columns))
    students = np.flatnonzero(np.strings.find(_searchable(db, scope), wanted) >= 0)
    everything = (*map(_deck, decks.values()), *map(_unit, units), *_topics(db, scope, decks))
    parts = sorted((one for one in everything if wanted in folded(one.name)), key=lambda p: len(p.name))
    if not len(students):
        return Selection((), tuple(parts)) if parts else Selection(path, tuple(columns), found=False)
    if parts and (among == "slides" if among else folded(parts[0].name) == wanted):
        return Selection((), tuple(parts), also_among="students")
    return Selection(path, tuple(columns), students, also_among="slides" if parts else None)


@shared
def heat_map(db: Connection, scope: Scope, path: tuple[Part, ...], columns: tuple[Part, ...]) -> HeatMap:
    total = _seconds(db, scope, path[-1:])[0] if path else class_times(db, scope).decks.total()
    seconds = np.vstack([total, _seconds(db, scope, columns)])
    return HeatMap(seconds, class_median(seconds).tolist(), int((total > 0).sum()))


def _seconds(db: Connection, scope: Scope, parts: Sequence[Part]) -> Floats:
    times, found = class_times(db, scope), np.zeros((len(parts), len(scope.students)))
    sums = {"deck": times.decks, "unit": times.units}
    if topics := tuple(part.number for part in parts if part.kind == "topic"):
        sums["topic"] = topic_sums(db, scope, topics)
    for place, part in enumerate(parts):
        found[place] = sums[part.kind].total([part.number])
    return found


@shared
def _searchable(_: Connection, scope: Scope) -> np.ndarray:
    texts = [f"{folded(one.name)} {folded(one.learner)}" for one in scope.students.values()]
    return np.array(texts, dtype=np.dtypes.StringDType())


def _deck(deck: StoredDeck) -> Part:
    return Part("deck", deck.number, deck.label)


def _unit(unit: StoredUnit) -> Part:
    return Part("unit", unit.number, unit.name, (unit.deck.number, unit.first_page, unit.last_page))


def _topics(db: Connection, scope: Scope, decks: Mapping[int, StoredDeck]) -> list[Part]:
    """Return the course's present topics, in the order of their main slides."""
    placed = [(topic.places[0], topic) for topic in placed_topics(db, scope.course, decks) if topic.places]
    placed.sort(key=lambda pair: (pair[0].deck.position, pair[0].page))
    return [Part("topic", one.number, one.phrase, (at.deck.number, at.page, at.page)) for at, one in placed]
