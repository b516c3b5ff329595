"""Explains why a slide has its topics."""

from collections.abc import Mapping
from dataclasses import dataclass

from lector.scoring.topics.corpus import Corpus
from lector.scoring.topics.encoding import Encoder
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.pipeline import METHODS
from lector.scoring.topics.weights import to_matrix


@dataclass(frozen=True, slots=True)
class Explanation:
    """One topic of a slide. `written` is its spellings there, and `reasons` what each signal gave it."""

    topic: str
    weight: float
    pinned: bool
    written: tuple[str, ...]
    reasons: Mapping[str, float]


def explain_slide(
    corpus: Corpus, options: ModelOptions, encoder: Encoder, deck: int, page: int
) -> list[Explanation]:
    """Return the topics that the matrix gives this page, heaviest first."""
    if not corpus.terms:
        return []
    scores = METHODS[options.method].score(corpus, options, encoder)
    matrix, slide = to_matrix(corpus, scores, options.topics_per_slide), corpus.decks[deck][page - 1]
    number = {term.phrase: index for index, term in enumerate(corpus.terms)}

    def explanation(phrase: str, weight: float) -> Explanation:
        term, passage = number[phrase], corpus.passages[slide]
        written = (passage.phrase(o.first, o.end) for o in corpus.occurrences[slide] if o.term == term)
        reasons = {name: value for name, value in scores.reasons(slide, term).items() if value}
        return Explanation(phrase, weight, corpus.terms[term].pinned, tuple(dict.fromkeys(written)), reasons)

    return [explanation(matrix.topics[t].phrase, weight) for t, weight in matrix.weights[deck][page - 1]]
