"""The topics that the class passed over, in the decks that it has begun."""

from dataclasses import dataclass

from fastapi import Response

from lector.connector.access.decks import open_decks
from lector.connector.analytics.scope import scope_of
from lector.connector.analytics.scope_times import middle, slide_seconds
from lector.connector.analytics.topic_slides import Place, placed_topics
from lector.connector.web.current_user import TheUser
from lector.connector.web.pagination import PageSlice

_GLANCE_S = 10
_BEGUN = 0.25
_ROWS, _LEAST_READ = 50, 5


@dataclass(frozen=True, slots=True)
class _Coverage:
    phrase: str
    places: list[Place]
    readers: int
    median_s: float


def skipped(visitor: TheUser, group: str = "", rows: int = 1) -> Response:
    with visitor.portal.store.read() as db:
        scope, decks = scope_of(db, visitor.course, group=group), open_decks(db, visitor)
        seconds = slide_seconds(db, scope, decks)
        topics = placed_topics(db, visitor.course, decks)
    size = len(scope.students)
    openers: dict[int, set[int]] = {number: set() for number in decks}
    for (deck, _), times in seconds.items():
        openers[deck].update(times)
    begun = {number for number, who in openers.items() if who and len(who) >= _BEGUN * size}
    covered = []
    for topic in topics:
        if places := [place for place in topic.best if place.deck.number in begun]:
            on_slides = [seconds.get(place.slide, {}) for place in places]
            spent = [sum(times.get(student, 0) for times in on_slides) for student in scope.students]
            covered.append(_Coverage(topic.phrase, places, sum(s >= _GLANCE_S for s in spent), middle(spent)))
    covered.sort(key=lambda one: (one.readers, one.median_s))
    missed = [one for one in covered if 2 * one.readers < size]
    return visitor.page(
        "skipped.html",
        scope=scope,
        glance_s=_GLANCE_S,
        any_skipped=bool(missed),
        topics=PageSlice(missed or covered[:_LEAST_READ], rows, _ROWS),
        unopened=[(deck, len(openers[number])) for number, deck in decks.items() if number not in begun],
    )
