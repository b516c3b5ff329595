"""The slide x topic matrix, as weights that share out seconds."""

from dataclasses import dataclass

Weights = tuple[tuple[int, float], ...]
"""A slide's (index into the topics, weight) pairs, heaviest first. They sum to 1, or there are none."""


@dataclass(frozen=True, slots=True)
class Topic:
    """A term of a course. `key` is the normalised phrase, which outlives recomputation."""

    phrase: str
    key: str
    score: float
    language: str
    spellings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Matrix:
    """A course's topics, best first, and `weights[deck][page - 1]` for the decks in the order given."""

    topics: tuple[Topic, ...]
    weights: tuple[tuple[Weights, ...], ...]
