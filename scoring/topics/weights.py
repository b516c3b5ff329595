"""Turns a method's scores into the course's topics and each slide's weights."""

import re
from collections.abc import Mapping

from lector.scoring.matrix import Matrix, Topic, Weights
from lector.scoring.topics.corpus import Corpus, Scores
from lector.scoring.topics.normalize import is_japanese, topic_key
from lector.scoring.topics.vocabulary import Term

_RANKED = 100
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")


def to_matrix(corpus: Corpus, scores: Scores, per_slide: int) -> Matrix:
    """Build the matrix from the terms with weight on a slide, the hundred best, and the teacher's own.

    Pinned topics come first, with the highest score. Ties on a slide go to the course's better topic.
    """
    top, terms = max(scores.course), corpus.terms
    course = [top if term.pinned else score for term, score in zip(terms, scores.course, strict=True)]
    order = sorted(
        range(len(terms)), key=lambda term: (not terms[term].pinned, -round(course[term], 6), term)
    )
    rank = {term: position for position, term in enumerate(order)}
    pins = ({o.term for o in found if terms[o.term].pinned} for found in corpus.occurrences)
    best = [_best(row, pinned, rank, per_slide) for row, pinned in zip(scores.slides, pins, strict=True)]
    kept = {*(term for term in order[:_RANKED] if course[term]), *(term for row in best for term in row)}
    chosen = [term for term in order if term in kept or terms[term].given]
    number = {term: position for position, term in enumerate(chosen)}
    return Matrix(
        tuple(_topic(terms[term], course[term], corpus.language) for term in chosen),
        tuple(tuple(_shares(best[slide], number) for slide in deck) for deck in corpus.decks),
    )


def _best(
    row: Mapping[int, float], pinned: set[int], rank: Mapping[int, int], count: int
) -> dict[int, float]:
    """Choose a slide's topics. A pinned one written there is included, no lighter than the lightest."""
    ranked = sorted((term for term in row if row[term] > 0), key=lambda term: (-row[term], rank[term]))
    lightest = row[ranked[:count][-1]] if ranked else 1.0
    places = list(dict.fromkeys([*sorted(pinned), *ranked]))[:count]
    weights = {term: max(row.get(term, 0), lightest) for term in places}
    return dict(sorted(weights.items(), key=lambda pair: (-pair[1], rank[pair[0]])))


def _shares(row: Mapping[int, float], number: Mapping[int, int]) -> Weights:
    total = sum(row.values())
    return tuple((number[term], score / total) for term, score in row.items())


def _topic(term: Term, score: float, language: str | None) -> Topic:
    tag = _language(term.phrase, language if language and _LANGUAGE_TAG.fullmatch(language) else None)
    return Topic(term.phrase, topic_key(term.phrase), round(score, 6), tag, term.spellings)


def _language(phrase: str, course: str | None) -> str:
    """Return the course's language if the phrase is in its script, else Japanese or English by script."""
    ideographic = course is not None and course.lower().partition("-")[0] in ("ja", "zh")
    if course and ideographic == is_japanese(phrase):
        return course
    return "ja" if is_japanese(phrase) else "en"
