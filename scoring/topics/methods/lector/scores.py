"""Combines the signals into each slide's topics, and ranks the course's topics."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lector.scoring.arrays import Floats, Ints
from lector.scoring.topics.corpus import Corpus, Scores
from lector.scoring.topics.encoding import Encoder
from lector.scoring.topics.methods.lector.outline import Outline, read_outline
from lector.scoring.topics.methods.lector.salience import Pairs, salience
from lector.scoring.topics.methods.lector.similarity import similarity, slide_vectors
from lector.scoring.topics.methods.lector.term_usage import Use, read_usage
from lector.scoring.topics.methods.lector.termhood import Signals, termhood
from lector.scoring.topics.options import ModelOptions


@dataclass(frozen=True, slots=True)
class Coefficients:
    """The coefficients of two log-linear models: of a slide's terms, and of the course's keywords."""

    slide: Mapping[str, float]
    course: Mapping[str, float]


FITTED = Coefficients(
    slide={
        "whole phrase": 0.79,
        "in the title": 0.64,
        "near the top": 1.47,
        "repeated": 0.15,
        "repeated in prose": 0.94,
        "defined": 1.06,
        "inherited": 3.13,
        "opens the section": 0.75,
        "technical": 0.35,
        "everyday word": -0.3,
        "compound": 0.61,
        "used once": -0.98,
        "code": -2.33,
        "similarity": 1.94,
    },
    course={
        "share of slides": 0.59,
        "on an agenda": 1.18,
        "on a cover": 1.39,
        "in any title": 1.68,
        "linked": -2.14,
        "technical": 0.07,
    },
)
"""`python -m tests.benchmarks.topics_quality fit` gives these figures."""


SHORTLIST = 7
_LEAST_MASS = 0.15
"""A term is a topic if it leads a slide or is all its title, or if its shares add up to this."""
_LEAST_SHARE = 0.02
_BORROWED = 0.5
_RARE = 4


@dataclass(frozen=True, slots=True)
class Evidence:
    """The signals of a course that need no encoder. `pairs` carry their terms' signals too."""

    outline: Outline
    usage: Sequence[Mapping[int, Use]]
    terms: Signals
    pairs: Pairs


def score_terms(corpus: Corpus, options: ModelOptions, encoder: Encoder) -> Scores:
    return weigh_evidence(gather(corpus), options, encoder, FITTED)


def weigh_evidence(
    evidence: Evidence, options: ModelOptions, encoder: Encoder, coefficients: Coefficients
) -> Scores:
    outline = evidence.outline
    gists = slide_vectors(outline.corpus, encoder)
    pairs = shortlist(evidence, max(SHORTLIST, options.topics_per_slide), encoder, coefficients.slide, gists)
    shares = slide_shares(evidence, pairs, coefficients.slide)
    signals = course_signals(evidence, shares)
    course = np.exp(weigh(signals, coefficients.course)) * (signals["mass"] > 0)
    indexed = (signals["mass"] >= _LEAST_MASS) | [term.given for term in outline.corpus.terms]
    indexed[[max(row, key=row.__getitem__) for row in shares if row]] = True
    indexed[list(_sole_headings(evidence))] = True
    kept = [{t: share for t, share in row.items() if indexed[t] and share >= _LEAST_SHARE} for row in shares]

    def reasons(page: int, term: int) -> dict[str, float]:
        found = (pairs.slides == outline.slide_of[page]) & (pairs.terms == term)
        return {name: c * float(pairs.signals[name][found].sum()) for name, c in coefficients.slide.items()}

    percentages = 100 * course / max(course.sum(), 1e-12)
    return Scores(
        [kept[slide] for slide in outline.slide_of],
        percentages.tolist(),
        reasons,
        gists[list(outline.slide_of)],
    )


def gather(corpus: Corpus) -> Evidence:
    outline = read_outline(corpus)
    usage = read_usage(outline)
    terms, pairs = termhood(outline, usage), salience(outline, usage)
    signals = pairs.signals | {name: values[pairs.terms] for name, values in terms.items()}
    return Evidence(outline, usage, terms, Pairs(pairs.slides, pairs.terms, signals))


def shortlist(
    evidence: Evidence, size: int, encoder: Encoder, coefficients: Mapping[str, float], gists: Floats
) -> Pairs:
    """Keep each slide's best pairs by the cheap signals. Only these go to the encoder for similarity."""
    pairs = evidence.pairs
    cheap = weigh(pairs.signals, {name: c for name, c in coefficients.items() if name != "similarity"})
    order = np.lexsort((-cheap, pairs.slides))
    best = order[np.arange(len(order)) - np.searchsorted(pairs.slides, pairs.slides) < size]
    slides, terms = pairs.slides[best], pairs.terms[best]
    signals = {name: values[best] for name, values in pairs.signals.items()}
    signals["similarity"] = similarity(evidence.outline.corpus, slides, terms, encoder, gists)
    return Pairs(slides, terms, signals)


def slide_shares(
    evidence: Evidence, pairs: Pairs, coefficients: Mapping[str, float]
) -> list[dict[int, float]]:
    """Return the softmax of each slide's scores, without terms that are only fragments of a better one."""
    odds = np.exp(weigh(pairs.signals, coefficients))
    bounds = np.searchsorted(pairs.slides, range(len(evidence.usage) + 1))
    return [
        _shares(pairs.terms[start:end], odds[start:end], uses)
        for uses, (start, end) in zip(evidence.usage, pairwise(bounds), strict=True)
    ]


def course_signals(evidence: Evidence, shares: Sequence[Mapping[int, float]]) -> Signals:
    """Return the terms' own signals, and their mass: the number of slides that each is worth."""
    mass = np.zeros(len(evidence.outline.corpus.terms))
    for slide, row in enumerate(shares):
        # An agenda lists topics without teaching them.
        mass[list(row)] += np.array(list(row.values())) * (0.1 if slide in evidence.outline.agendas else 1)
    return evidence.terms | {"mass": mass, "share of slides": np.log(mass + 0.05)}


def weigh(signals: Signals, coefficients: Mapping[str, float]) -> Floats:
    return np.asarray(sum(coefficient * signals[name] for name, coefficient in coefficients.items()))


def _shares(terms: Ints, odds: Floats, uses: Mapping[int, Use]) -> dict[int, float]:
    kept: dict[int, float] = {}
    for value, term in sorted(zip(odds.tolist(), terms.tolist(), strict=True), reverse=True):
        use = uses.get(term)
        if not (use and any(_is_fragment(use, uses[better]) for better in kept if better in uses)):
            kept[term] = value
    if any(_is_heading(uses.get(term)) for term in kept):
        # A slide with a subject of its own is first about what it says, and only then about its section.
        most = _BORROWED * max(value for term, value in kept.items() if term in uses)
        kept = {term: value if term in uses else min(value, most) for term, value in kept.items()}
    total = sum(kept.values())
    return {term: value / total for term, value in kept.items()}


def _sole_headings(evidence: Evidence) -> Iterator[int]:
    """Yield the terms that are a whole title and not an everyday word."""
    commonness = evidence.terms["everyday word"]
    for passage, uses in zip(evidence.outline.corpus.passages, evidence.usage, strict=True):
        for term, use in uses.items():
            if (use.first, use.end) == (0, passage.title_length) and commonness[term] < _RARE:
                yield term


def _is_heading(use: Use | None) -> bool:
    return use is not None and use.heads and use.whole > 0


def _is_fragment(part: Use, longer: Use) -> bool:
    return not part.whole and longer.first <= part.first and part.end <= longer.end
