"""Combines the signals into each slide's topics, and ranks the course's topics."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.topics.corpus import Corpus, Scores
from lector.scoring.topics.encoding import Encoder
from lector.scoring.topics.methods.lector.evidence import Evidence, gather
from lector.scoring.topics.methods.lector.salience import Pairs
from lector.scoring.topics.methods.lector.selection import mass, own_first, select
from lector.scoring.topics.methods.lector.similarity import similarity, slide_vectors
from lector.scoring.topics.methods.lector.term_usage import Use
from lector.scoring.topics.methods.lector.termhood import Signals
from lector.scoring.topics.options import ModelOptions


@dataclass(frozen=True, slots=True)
class Coefficients:
    """The coefficients of two log-linear models: of a slide's terms, and of the course's keywords."""

    slide: Mapping[str, float]
    course: Mapping[str, float]


FITTED = Coefficients(
    slide={
        "in the title": 0.63,
        "near the top": 1.52,
        "repeated in prose": 1.22,
        "defined": 0.94,
        "inherited": 2.52,
        "names the section": 1.49,
        "technical": 0.32,
        "everyday word": -0.31,
        "compound": 0.64,
        "code": -2.43,
        "stands alone": 0.4,
        "recurs": 0.8,
        "similarity": 1.91,
    },
    course={
        "share of slides": 0.65,
        "names a lecture": 0.68,
        "on a cover": 0.51,
        "listed": 0.46,
        "linked": -1.55,
    },
)
"""`python -m tests.benchmarks.topics_quality fit` gives these figures."""

SHORTLIST = 7


def score_terms(corpus: Corpus, options: ModelOptions, encoder: Encoder) -> Scores:
    evidence = gather(corpus)
    gists = slide_vectors(evidence.outline.corpus, encoder)
    pairs = shortlist(evidence, max(SHORTLIST, options.topics_per_slide), encoder, FITTED.slide, gists)
    return weigh_evidence(evidence, pairs, FITTED, gists)


def weigh_evidence(evidence: Evidence, pairs: Pairs, coefficients: Coefficients, gists: Floats) -> Scores:
    outline = evidence.outline
    kept, signals = choose_topics(evidence, pairs, coefficients.slide)
    course = np.exp(weigh(signals, coefficients.course)) * signals["chosen"]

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


def choose_topics(
    evidence: Evidence, pairs: Pairs, coefficients: Mapping[str, float]
) -> tuple[list[dict[int, float]], Signals]:
    """Return each slide's topics with their shares, and the signals by which the course's are ranked."""
    odds, terms = np.exp(weigh(pairs.signals, coefficients)).tolist(), pairs.terms.tolist()
    bounds = np.searchsorted(pairs.slides, range(len(evidence.usage) + 1)).tolist()
    shares = [
        own_first(_whole(terms[start:end], odds[start:end], uses), uses, evidence.terms["recurs"])
        for uses, (start, end) in zip(evidence.usage, pairwise(bounds), strict=True)
    ]
    masses = mass(evidence, shares)
    kept = select(evidence, shares, masses)
    chosen = np.isin(np.arange(len(masses)), [term for row in kept for term in row])
    return kept, evidence.terms | {"chosen": 1.0 * chosen, "share of slides": np.log(masses + 0.05)}


def weigh(signals: Signals, coefficients: Mapping[str, float]) -> Floats:
    return np.asarray(sum(coefficient * signals[name] for name, coefficient in coefficients.items()))


def _whole(terms: list[int], odds: list[float], uses: Mapping[int, Use]) -> dict[int, float]:
    """Return the odds of a slide's terms, without the fragments of a better one."""
    kept: dict[int, float] = {}
    for value, term in sorted(zip(odds, terms, strict=True), reverse=True):
        use = uses.get(term)
        if not (use and any(_is_fragment(use, uses[better]) for better in kept if better in uses)):
            kept[term] = value
    return kept


def _is_fragment(part: Use, longer: Use) -> bool:
    return not part.whole and longer.first <= part.first and part.end <= longer.end
