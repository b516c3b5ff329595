"""Measures how much of a class read each slide, and finds the topics that it skipped."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection

from lector.connector.analytics.scope import Scope, middle, slide_seconds
from lector.connector.analytics.topic_slides import Place, placed_topics
from lector.connector.store.deck_texts import load_text
from lector.connector.store.queries.matrix import StoredDeck, topic_phrases
from lector.scoring.slides import Slide

GLANCE_S = 10
_BEGUN = 0.25


class SlideCoverage(NamedTuple):
    page: int
    slide: Slide
    topics: list[str]
    learners_read: int
    median_s: float


class TopicCoverage(NamedTuple):
    phrase: str
    places: list[Place]
    learners_read: int
    median_s: float

    def is_skipped(self, class_size: int) -> bool:
        return 2 * self.learners_read < class_size


def slide_coverage(db: Connection, scope: Scope, deck: StoredDeck) -> tuple[list[SlideCoverage], float]:
    """Return the coverage of each slide of a deck, and the seconds spent on pages that it does not have."""
    seconds, phrases = slide_seconds(db, scope, [deck.number]), topic_phrases(db, scope.course.number)
    found, texts = [], load_text(db, deck.text).slides
    for page, (number, slide) in enumerate(zip(deck.version.slides, texts, strict=True), 1):
        times = seconds.get((deck.number, number), {})
        topics = [phrases[topic] for topic, _ in deck.version.weights.get(number, ())]
        found.append(SlideCoverage(page, slide, topics, len(times), middle(times.values())))
    return found, sum(sum(times.values()) for (_, n), times in seconds.items() if n not in deck.pages)


def topic_coverage(
    db: Connection, scope: Scope, decks: Mapping[int, StoredDeck]
) -> tuple[list[TopicCoverage], list[tuple[StoredDeck, int]]]:
    """Return the topics of the decks begun, least read first, and how many opened each of the other decks."""
    seconds = slide_seconds(db, scope, decks)
    openers: dict[int, set[int]] = {number: set() for number in decks}
    for (deck, _), times in seconds.items():
        openers[deck].update(times)
    begun = {number for number, who in openers.items() if who and len(who) >= _BEGUN * len(scope.students)}
    found = []
    for topic in placed_topics(db, scope.course, decks):
        if places := [place for place in topic.best if place.deck.number in begun]:
            on_slides = [seconds.get(place.slide, {}) for place in places]
            spent = [sum(times.get(student, 0) for times in on_slides) for student in scope.students]
            read = sum(time_s >= GLANCE_S for time_s in spent)
            found.append(TopicCoverage(topic.phrase, places, read, middle(spent)))
    found.sort(key=lambda one: (one.learners_read, one.median_s))
    return found, [(deck, len(openers[number])) for number, deck in decks.items() if number not in begun]
