"""Finds the topics that a class skipped."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection

from lector.connector.analytics.class_times import class_median, class_times
from lector.connector.analytics.deck_reading import GLANCE_S
from lector.connector.analytics.scope import Scope
from lector.connector.analytics.topic_slides import Place, placed_topics
from lector.connector.store.queries.matrix import StoredDeck

_BEGUN = 0.25


class TopicCoverage(NamedTuple):
    phrase: str
    places: list[Place]
    learners_read: int
    median_s: float

    def is_skipped(self, class_size: int) -> bool:
        return 2 * self.learners_read < class_size


_Coverage = tuple[list[TopicCoverage], list[tuple[StoredDeck, int]]]


def topic_coverage(db: Connection, scope: Scope, decks: Mapping[int, StoredDeck]) -> _Coverage:
    """Return the topics of the decks begun, least read first, and how many opened each of the other decks."""
    key = (TopicCoverage, scope.own, scope.week, scope.group, *decks)
    return scope.figures.get(key, lambda: _topic_coverage(db, scope, decks))


def _topic_coverage(db: Connection, scope: Scope, decks: Mapping[int, StoredDeck]) -> _Coverage:
    times = class_times(db, scope)
    openers = dict(zip(decks, (times.decks.of(decks) > 0).sum(axis=1).tolist(), strict=True))
    begun = {number for number, count in openers.items() if count and count >= _BEGUN * len(scope.students)}
    found = []
    for topic in placed_topics(db, scope.course, decks):
        if places := [place for place in topic.best if place.deck.number in begun]:
            spent = times.slides.total(place.slide for place in places)
            read = int((spent >= GLANCE_S).sum())
            found.append(TopicCoverage(topic.phrase, places, read, float(class_median(spent))))
    found.sort(key=lambda one: (one.learners_read, one.median_s))
    return found, [(deck, openers[number]) for number, deck in decks.items() if number not in begun]
