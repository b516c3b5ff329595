"""From a method's scores to the course's topics, and the weights that share out each slide's seconds."""

import heapq
import re
from collections.abc import Mapping

from lector.scoring.matrix import Matrix, Topic, Weights
from lector.scoring.topics.corpus import Corpus, Scores
from lector.scoring.topics.keys import is_japanese, topic_key
from lector.scoring.topics.vocabulary import Term

_RANKED = 100
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")


def to_matrix(corpus: Corpus, scores: Scores, per_slide: int) -> Matrix:
    """The topics are the terms that weigh on some slide, the hundred best, and those that the teacher gave.

    Given topics come first when pinned among found ones. Ties go to the term that ranks higher in the course.
    """
    order = sorted(range(len(corpus.terms)), key=lambda term: (-round(scores.course[term], 6), term))
    rank = {term: position for position, term in enumerate(order)}
    best = [_best(row, rank, per_slide) for row in scores.slides]
    kept = {*order[:_RANKED], *(term for row in best for term in row)}
    chosen = [term for term in order if term in kept or corpus.terms[term].given]
    chosen.sort(key=lambda term: not corpus.terms[term].given)
    number = {term: position for position, term in enumerate(chosen)}
    return Matrix(
        tuple(_topic(corpus.terms[term], scores.course[term], corpus.language) for term in chosen),
        tuple(tuple(_shares(best[slide], number) for slide in deck) for deck in corpus.decks),
    )


def _best(row: Mapping[int, float], rank: Mapping[int, int], count: int) -> dict[int, float]:
    positive = (term for term, score in row.items() if score > 0)
    return {term: row[term] for term in heapq.nsmallest(count, positive, key=lambda t: (-row[t], rank[t]))}


def _shares(row: Mapping[int, float], number: Mapping[int, int]) -> Weights:
    total = sum(row.values())
    return tuple((number[term], score / total) for term, score in row.items())


def _topic(term: Term, score: float, language: str | None) -> Topic:
    tag = _language(term.phrase, language if language and _LANGUAGE_TAG.fullmatch(language) else None)
    return Topic(term.phrase, topic_key(term.phrase), round(score, 6), tag, term.spellings)


def _language(phrase: str, course: str | None) -> str:
    """The course's language if the phrase is in its script, else Japanese or English by the script."""
    ideographic = course is not None and course.lower().partition("-")[0] in ("ja", "zh")
    if course and ideographic == is_japanese(phrase):
        return course
    return "ja" if is_japanese(phrase) else "en"
