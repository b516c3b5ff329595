"""Finds the prerequisite graphs of a stored course."""

from functools import lru_cache

from sqlalchemy import Connection

from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import course_matrix
from lector.scoring.matrix import Matrix
from lector.scoring.prerequisites.course import find_prerequisites
from lector.scoring.prerequisites.graph import Prerequisite
from lector.scoring.prerequisites.units import UnitEdge, find_unit_prerequisites
from lector.scoring.slides import Deck


def unit_graph(db: Connection, course: StoredCourse) -> tuple[UnitEdge, ...]:
    """Return the prerequisites between the newest matrix's units, in the order of the course."""
    stored = course_matrix(db, course)
    return unit_graph_of(stored.decks, stored.matrix)


@lru_cache(maxsize=32)
def graph_of(decks: tuple[Deck, ...], matrix: Matrix) -> tuple[Prerequisite, ...]:
    return tuple(find_prerequisites(decks, matrix))


@lru_cache(maxsize=32)
def unit_graph_of(decks: tuple[Deck, ...], matrix: Matrix) -> tuple[UnitEdge, ...]:
    return tuple(find_unit_prerequisites(decks, matrix))
