"""Matches each question of a quiz to a unit, and within it to a slide and a topic."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lector.scoring.arrays import Floats, Ints
from lector.scoring.matrix import Matrix
from lector.scoring.quizzes.match import Match
from lector.scoring.quizzes.word_index import WordIndex
from lector.scoring.slides import Deck, Slide
from lector.scoring.topics.cache import Cache, NoCache
from lector.scoring.topics.encoding import Encoder, softmax
from lector.scoring.topics.normalize import topic_key
from lector.scoring.topics.tagging import tag_decks

_REACH = 2.0
"""A neighbour's part in a slide's score falls by the factor e with every so many pages between them."""
_SHARPNESS = 1.5
_EVEN_VOTES = 1.0
_LEAST_SHARE = 0.4
_LEAST_FIT = {True: 0.4, False: 0.03}
"""The score from which a slide is about a question, with an encoder and without."""
_NAMED = 5


def match_questions(
    decks: Sequence[Deck],
    matrix: Matrix,
    quizzes: Sequence[Sequence[Slide]],
    encoder: Encoder | None,
    *,
    language: str | None = None,
    cache: Cache = NoCache(),
) -> list[list[Match | None]]:
    """Match the questions of each quiz, given with their names as titles. None means that nothing fits.

    Without an encoder, only the words that a question shares with a slide count.
    """
    slides = tag_decks(decks, language, cache)
    index, course = WordIndex(slides, encoder), _Course(decks, matrix)
    usual = next((code for code, _ in Counter(one.language for one in slides).most_common(1)), None)
    found = []
    for quiz in quizzes:
        # The cache would keep a question's text beyond its retention.
        scores = index.scores(tag_decks([Deck("", tuple(quiz))], usual, NoCache()))
        rows = zip(quiz, scores, course.shares(scores), strict=True)
        found.append([course.match(*row, _LEAST_FIT[encoder is not None]) for row in rows])
    return found


class _Course:
    """Says to which deck and unit each slide belongs, with the slides of all decks in one row."""

    def __init__(self, decks: Sequence[Deck], matrix: Matrix) -> None:
        sizes = [len(deck.slides) for deck in decks]
        lengths = [len(unit.pages) for cut in matrix.units for unit in cut]
        self._decks: Ints = np.repeat(np.arange(len(sizes)), sizes)
        self._units: Ints = np.repeat(np.arange(len(lengths)), lengths)
        self._pages = [page for size in sizes for page in range(1, size + 1)]
        self._weights = [weights for deck in matrix.weights for weights in deck]
        self._topics = matrix.topics

    def shares(self, scores: Floats) -> Floats:
        """Turn a quiz's scores into shares that sum to 1 for each question.

        A subject runs over several slides, so neighbours support each other. A quiz is mostly about a few
        lectures, so its questions vote on the decks.
        """
        if not scores.size:
            return scores
        both = scores + np.hstack([_nearby(scores[:, self._decks == n]) for n in np.unique(self._decks)])
        shares = softmax(_SHARPNESS * both / np.maximum(both.std(axis=1, keepdims=True), 1e-9))
        votes = np.bincount(self._decks, shares.sum(axis=0))[self._decks]
        own = np.array([np.bincount(self._decks, row)[self._decks] for row in shares])
        shares *= votes - own + _EVEN_VOTES
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def match(self, question: Slide, scores: Floats, shares: Floats, least_fit: float) -> Match | None:
        if not scores.any():
            return None
        by_unit = np.bincount(self._units, shares)
        slides = np.flatnonzero(self._units == by_unit.argmax())
        best = slides[scores[slides].argmax()]
        sure = bool(by_unit.max() >= _LEAST_SHARE and scores[best] >= least_fit)
        return Match(int(self._decks[best]), self._pages[best], self._topic(question, slides, shares), sure)

    def _topic(self, question: Slide, slides: Ints, shares: Floats) -> int | None:
        """Choose the topic that the likeliest of these slides teach, preferring one that is named."""
        said, totals = topic_key(f"{question.title} {question.body}"), Counter[int]()
        for slide in slides:
            for topic, weight in self._weights[slide]:
                totals[topic] += shares[slide] * weight * (_NAMED if self._topics[topic].key in said else 1)
        return next((topic for topic, _ in totals.most_common(1)), None)


def _nearby(scores: Floats) -> Floats:
    """Return the weighted mean of the scores around each of one deck's pages."""
    pages = np.arange(scores.shape[1])
    nearness = np.exp(-abs(pages[:, None] - pages) / _REACH)
    return np.asarray(scores @ (nearness / nearness.sum(axis=0)))
