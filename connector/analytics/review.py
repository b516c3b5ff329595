"""Gives review advice to the learners of a stored course."""

from collections import Counter
from collections.abc import Mapping, Set
from functools import lru_cache

from sqlalchemy import Connection, select

from lector.connector.analytics.class_times import class_median
from lector.connector.analytics.prerequisites import graph_of
from lector.connector.analytics.reading_arrays import ClassReading
from lector.connector.analytics.roster import OwnGroups, people, students_of
from lector.connector.analytics.topic_slides import Place
from lector.connector.store.database import now_us
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import StoredDeck, course_matrix, topic_phrases
from lector.connector.store.schema.times import slide_times
from lector.scoring.matrix import Matrix
from lector.scoring.review.advice import SMALLEST_CLASS, Advice, advise
from lector.scoring.review.needed_topics import Need, find_needs
from lector.scoring.slides import Deck

_REACHED_BY = 1 / 3


class Reviewer:
    """Reads the class once, and then advises any of its learners. It names only decks that they may open.

    `after` is how many decks the class has reached; `decks[slide.deck]` is the stored deck of a slide.
    With `own`, the class is only the students of those groups.
    """

    def __init__(
        self, db: Connection, course: StoredCourse, after: int | None = None, own: OwnGroups | None = None
    ) -> None:
        current = course_matrix(db, course)
        self.decks = current.stored
        self.students = {student.number for student in students_of(db, course.number, own)}
        self.after = self._reached(db, course) if after is None else after
        self._matrix, time_us = current, now_us(db)
        self._open_to_all = {deck.number: deck for deck in self.decks if deck.admits(time_us)}
        self._needs: dict[frozenset[int], list[Need]] = {}
        everybody = people(db, course.number)
        reading = ClassReading(db, course.number, everybody)
        self._topics, self._seconds = reading.topics, reading.seconds()
        self._phrases = topic_phrases(db, course.number)
        self._rows = {student.number: row for row, student in enumerate(everybody)}
        classmates = self._seconds[[self._rows[number] for number in self.students]]
        self._medians = None
        if classmates.any(axis=1).sum() >= SMALLEST_CLASS:
            self._medians = dict(zip(self._topics, class_median(classmates.T).tolist(), strict=False))

    def advice(self, learner: int, top: int = 5, decks: Set[int] | None = None) -> list[Advice]:
        """Return the advice for the learner with this canonical number, the most pressing first.

        It draws on the decks with these numbers, or else on those that every student may open.
        """
        needs = self._needs_in(self._open_to_all.keys() if decks is None else decks)
        own = self._seconds[self._rows[learner]].tolist() if learner in self._rows else []
        return advise(needs, dict(zip(self._topics, own, strict=False)), self._medians)[:top]

    def advice_in(
        self, decks: Mapping[int, StoredDeck] | None, own: Mapping[int, float], top: int
    ) -> list[tuple[Advice, list[Place]]]:
        """Return the advice that draws on these decks (None: those open to all), each with its slides.

        `own` is a learner's seconds by topic number, which may be newer than what was read of the class.
        """
        by_phrase = {
            self._phrases[topic]: seconds for topic, seconds in own.items() if topic in self._phrases
        }
        shown = self._open_to_all if decks is None else decks
        return [
            (one, [Place(shown[self.decks[slide.deck].number], slide.page) for slide in one.slides])
            for one in advise(self._needs_in(shown.keys()), by_phrase, self._medians)[:top]
        ]

    def _needs_in(self, decks: Set[int]) -> list[Need]:
        closed = frozenset(place for place, deck in enumerate(self.decks) if deck.number not in decks)
        if closed not in self._needs:
            current = self._matrix
            self._needs[closed] = _needs(current.decks, current.matrix, self.after, closed) if decks else []
        return self._needs[closed]

    def _reached(self, db: Connection, course: StoredCourse) -> int:
        """Find the last deck that at least a third as many students opened as opened the most read one."""
        query = select(slide_times.c.deck, slide_times.c.learner).filter_by(course=course.number).distinct()
        openers = Counter(deck for deck, learner in db.execute(query) if learner in self.students)
        opened = {deck for deck, count in openers.items() if count >= _REACHED_BY * max(openers.values())}
        return max((place for place, deck in enumerate(self.decks, 1) if deck.number in opened), default=1)


@lru_cache(maxsize=32)
def _needs(decks: tuple[Deck, ...], matrix: Matrix, after: int, withheld: frozenset[int]) -> list[Need]:
    return find_needs(decks, matrix, graph_of(decks, matrix), after, withheld)
