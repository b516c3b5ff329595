"""Counts the students who are stuck on each slide, and lists a student's annotations for themselves."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection

from lector.connector.analytics.scope import Scope
from lector.connector.store.annotations import annotations_of, stuck_in_reader
from lector.connector.store.markers import marked_slides
from lector.connector.store.persons import same_person
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import StoredDeck


class ListedAnnotation(NamedTuple):
    """`deck` is None if the student may not open it, and `page` also if the slide was removed.

    A marker from BookRoll has the kind "marker" and no id.
    """

    id: str
    kind: str
    note: str
    deck: StoredDeck | None = None
    page: int | None = None
    quote: str = ""


def stuck_students(db: Connection, scope: Scope, deck: StoredDeck) -> dict[int, int]:
    """Return how many students are stuck now, by page. One who said so in two readers counts once."""
    marked = {(one.learner, one.slide) for one in marked_slides(db, scope.course, [deck])}
    stuck = stuck_in_reader(db, deck.number) | marked
    counts = Counter(slide for learner, slide in stuck if learner in scope.students)
    return {page: counts[slide] for slide, page in deck.pages.items() if slide in counts}


def own_annotations(
    db: Connection, course: StoredCourse, learner: int, decks: Mapping[int, StoredDeck]
) -> list[ListedAnnotation]:
    """List a student's annotations in the course's order. `decks` are those that they may open."""
    own = annotations_of(db, course.number, learner)
    marked = marked_slides(db, course, decks.values(), same_person(db, learner))

    def placed(one: ListedAnnotation, deck: int, slide: int, quote: str = "") -> ListedAnnotation:
        if deck not in decks:
            return one
        return one._replace(deck=decks[deck], page=decks[deck].page_of(slide), quote=quote)

    listed = [
        placed(ListedAnnotation(one.id, one.kind, one.note), one.deck, one.slide, one.quote) for one in own
    ]
    listed += [placed(ListedAnnotation("", "marker", ""), one.deck, one.slide) for one in marked]
    return sorted(
        listed, key=lambda one: (not one.deck, one.deck and one.deck.position, not one.page, one.page)
    )
