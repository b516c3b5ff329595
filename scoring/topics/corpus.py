"""The input and the output of every topic method."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from lector.scoring.arrays import Floats
from lector.scoring.slides import Section
from lector.scoring.topics.encoding import Encoder
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.tokens import Passage
from lector.scoring.topics.vocabulary import Occurrence, Term


@dataclass(frozen=True, slots=True)
class Corpus:
    """A course's slides, numbered through all decks. `decks` holds each deck's slide numbers."""

    passages: Sequence[Passage]
    decks: Sequence[range]
    terms: Sequence[Term]
    occurrences: Sequence[Sequence[Occurrence]]
    language: str | None
    sections: Sequence[Sequence[Section]]
    headings: Sequence[Sequence[str]]
    """For each deck, the names that the course page gives it."""


@dataclass(frozen=True, slots=True)
class Scores:
    """A method's result: each slide's best terms with positive scores in any unit, and course scores."""

    slides: Sequence[Mapping[int, float]]
    course: Sequence[float]
    reasons: Callable[[int, int], Mapping[str, float]] = lambda slide, term: {}
    """What each signal added to a term's score on a slide, if the method reports it."""
    vectors: Floats | None = None
    """The encoder's vector of each slide, if the method makes them. Units are cut by them."""


@dataclass(frozen=True, slots=True)
class TopicMethod:
    """A topic method. `find` gives the keys of a course's terms, grouped by meaning; `score` scores them."""

    find: Callable[[Sequence[Passage]], Iterable[Sequence[str]]]
    score: Callable[[Corpus, ModelOptions, Encoder], Scores]


def column_sums(corpus: Corpus, slides: Sequence[Mapping[int, float]]) -> Scores:
    """Rank the course's terms by their scores summed over slides."""
    totals = [0.0] * len(corpus.terms)
    for row in slides:
        for term, score in row.items():
            totals[term] += score
    return Scores(slides, totals)
