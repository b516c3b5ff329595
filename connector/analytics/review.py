"""Gives review advice to the learners of a stored course."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from functools import lru_cache

from sqlalchemy import Connection, select

from lector.connector.analytics.class_times import class_median
from lector.connector.analytics.difficulties import Difficulty
from lector.connector.analytics.prerequisites import graph_of, unit_graph_of
from lector.connector.analytics.reading_arrays import ClassReading
from lector.connector.analytics.roster import OwnGroups, class_of, people, within
from lector.connector.analytics.topic_slides import Place
from lector.connector.store.database import now_us
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import StoredDeck, course_matrix, topic_phrases
from lector.connector.store.schema.times import slide_times
from lector.scoring.matrix import Matrix
from lector.scoring.review.advice import SMALLEST_CLASS, Advice, advise
from lector.scoring.review.needed_topics import Need, SlideRef, find_needs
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
        everybody = people(db, course.number)
        self.students = {student.number for student in within(class_of(everybody), own)}
        self.after = self._reached(db, course) if after is None else after
        self._matrix, time_us = current, now_us(db)
        self._open_to_all = {deck.number: deck for deck in self.decks if deck.admits(time_us)}
        self._needs: dict[frozenset[int], list[Need]] = {}
        reading = ClassReading(db, course.number, everybody)
        self._topics, self._seconds = reading.topics, reading.seconds()
        self._phrases = topic_phrases(db, course.number)
        self._rows = {student.number: row for row, student in enumerate(everybody)}
        classmates = self._seconds[[self._rows[number] for number in self.students]]
        self._medians = None
        if classmates.any(axis=1).sum() >= SMALLEST_CLASS:
            self._medians = dict(zip(self._topics, class_median(classmates.T).tolist(), strict=False))

    def advice(self, learner: int, top: int = 5, first: Sequence[Difficulty] = ()) -> list[Advice]:
        """Return the advice for the learner with this canonical number, the most pressing first.

        It draws on the decks that every student may open.
        """
        own = self._seconds[self._rows[learner]].tolist() if learner in self._rows else []
        return self._advise(self._open_to_all.keys(), dict(zip(self._topics, own, strict=False)), first)[:top]

    def advice_in(
        self,
        decks: Mapping[int, StoredDeck],
        own: Mapping[int, float],
        top: int,
        first: Sequence[Difficulty] = (),
    ) -> list[tuple[Advice, list[Place]]]:
        """Return the advice that draws on these decks, each with its slides.

        `own` is a learner's seconds by topic number, which may be newer than what was read of the class.
        """
        by_phrase = {
            self._phrases[topic]: seconds for topic, seconds in own.items() if topic in self._phrases
        }
        return [
            (one, [Place(decks[self.decks[slide.deck].number], slide.page) for slide in one.slides])
            for one in self._advise(decks.keys(), by_phrase, first)[:top]
        ]

    def _advise(self, decks: Set[int], own: Mapping[str, float], first: Sequence[Difficulty]) -> list[Advice]:
        places = {deck.number: place for place, deck in enumerate(self.decks) if deck.number in decks}
        troubles = []
        for kind, unit, slide, topic in first:
            place = places.get(unit.deck.number)
            if place is not None and (page := self.decks[place].pages.get(slide)):
                deck = self._matrix.decks[place]
                where = SlideRef(place, deck.name, page, deck.slides[page - 1].title)
                troubles.append((kind, self._phrases.get(topic or 0, unit.name), where))
        return advise(self._needs_in(decks), own, self._medians, troubles)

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
    return find_needs(decks, matrix, graph_of(decks, matrix), unit_graph_of(decks, matrix), after, withheld)
