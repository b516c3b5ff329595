"""LECTOR as published (López Zapata, Minematsu, Taniguchi, Okubo and Shimada 2023; journal version 2025)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lector.scoring.arrays import Floats
from lector.scoring.topics.corpus import Corpus, Scores
from lector.scoring.topics.encoding import EncodedPassage, Encoder, slide_vector, unit
from lector.scoring.topics.options import ModelOptions, PaperOptions
from lector.scoring.topics.tokens import Passage

_SHORTLIST = 50


@dataclass(frozen=True, slots=True)
class Factors:
    """The slides x terms scores, without the dense matrix: similarity is `slides @ terms.T`."""

    importance: sparse.csr_array
    slides: Floats
    terms: Floats

    def mixture(self, options: PaperOptions) -> tuple[float, float, float]:
        """Return (a, b, c) such that the paper's score M is a * importance + b * similarity + c."""
        if not options.standardise:
            return options.d, 1 - options.d, 0.0
        cells = len(self.slides) * len(self.terms)
        squares = float(((self.slides.T @ self.slides) * (self.terms.T @ self.terms)).sum())
        a, shift_a = _z(float(self.importance.sum()) / cells, float((self.importance.data**2).sum()) / cells)
        b, shift_b = _z(float(self.slides.sum(axis=0) @ self.terms.sum(axis=0)) / cells, squares / cells)
        return options.d * a, (1 - options.d) * b, options.d * shift_a + (1 - options.d) * shift_b

    def reasons(self, slide: int, term: int) -> dict[str, float]:
        similarity = float(self.slides[slide] @ self.terms[term])
        return {"importance": float(self.importance[slide, term]), "similarity": similarity}

    def rows(self, options: PaperOptions) -> Iterator[Floats]:
        """Yield the paper's score M, one slide at a time."""
        a, b, c = self.mixture(options)
        for start in range(0, len(self.slides), 64):
            block = slice(start, start + 64)
            yield from a * self.importance[block].toarray() + b * self.slides[block] @ self.terms.T + c


def score(corpus: Corpus, options: ModelOptions, encoder: Encoder) -> Scores:
    factors = factorise(corpus, options.paper, encoder)
    directions = unit(factors.terms)
    totals, slides = np.zeros(len(corpus.terms)), []
    for row, vector in zip(factors.rows(options.paper), factors.slides, strict=True):
        totals += row
        best = marginal_relevance(row, directions, options.paper.relevance, options.topics_per_slide)
        slides.append(best if vector.any() else {})
    return Scores(slides, totals.tolist(), factors.reasons)


def factorise(corpus: Corpus, options: PaperOptions, encoder: Encoder) -> Factors:
    """Compute importance, the slides' unit vectors, and each term's summed unit vectors over n ** beta."""
    encodings = encoder.encode(corpus.passages)
    attention, vectors, sums = [], [], np.zeros(0)
    for deck in corpus.decks:
        deck_title: Floats = np.zeros(0)
        for slide, encoding in zip(deck, encodings, strict=False):
            title, body = title_and_body(corpus.passages[slide], encoding)
            deck_title = deck_title if len(deck_title) else title
            width = encoding.vectors.shape[1]
            vectors.append(slide_vector(deck_title, title, body, options.phi or math.sqrt(width / 2)))
            sums = sums if len(sums) else np.zeros((len(corpus.terms), width))
            received = encoding.upper if options.attention == "upper" else encoding.last
            for one in corpus.occurrences[slide]:
                attention.append(float(received[one.first : one.end].sum()))
                sums[one.term] += unit(encoding.vectors[one.first : one.end].mean(axis=0))
    counts = _by_slide_and_term(corpus, np.ones(len(attention)))
    in_course = counts.sum(axis=0)
    importance = _by_slide_and_term(corpus, attention)
    frequency = counts.data if options.frequency == "slide" else in_course[counts.indices]
    importance.data *= options.k / (options.k + frequency)
    terms = sums / np.maximum(in_course, 1)[:, None] ** options.beta
    return Factors(importance, unit(np.array(vectors, dtype=float)), terms)


def title_and_body(passage: Passage, encoding: EncodedPassage) -> tuple[Floats, Floats]:
    """Return the word vectors of the title and of the body, without punctuation."""
    words = np.flatnonzero([bool(word.key) for word in passage.words])
    in_title = words < passage.title_length
    return encoding.vectors[words[in_title]], encoding.vectors[words[~in_title]]


def marginal_relevance(row: Floats, directions: Floats, relevance: float, count: int) -> dict[int, float]:
    """Pick the best terms, each less its likeness to those before it (Carbonell and Goldstein 1998)."""
    shortlist = np.argsort(-row, kind="stable")[: max(_SHORTLIST, count)]
    gains = relevance * row[shortlist] / max(float(row.max()), 1e-12)
    likeness = np.zeros(len(shortlist))
    chosen: dict[int, float] = {}
    for _ in range(min(count, len(shortlist))):
        margins = gains - (1 - relevance) * likeness
        best = int(margins.argmax())
        chosen[int(shortlist[best])] = float(margins[best])
        likeness = np.maximum(likeness, directions[shortlist] @ directions[shortlist[best]])
        gains[best] = -np.inf
    return chosen


def _by_slide_and_term(corpus: Corpus, values: Sequence[float] | Floats) -> sparse.csr_array:
    """Sum values, one for each occurrence, into a slides x terms array."""
    cells = [(slide, o.term) for slide, found in enumerate(corpus.occurrences) for o in found]
    rows, columns = np.array(cells, dtype=int).reshape(-1, 2).T
    shape = (len(corpus.passages), len(corpus.terms))
    return sparse.coo_array((np.asarray(values, dtype=float), (rows, columns)), shape=shape).tocsr()


def _z(mean: float, mean_square: float) -> tuple[float, float]:
    """Return the scale and shift to z-scores. Equal values all score 1, so a lone term still counts."""
    deviation = math.sqrt(max(mean_square - mean**2, 0))
    return (1 / deviation, -mean / deviation) if deviation > 1e-6 else (0.0, float(mean > 0))
