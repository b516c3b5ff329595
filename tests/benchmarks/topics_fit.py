"""Fits the default method's coefficients to labelled courses, for `topics_quality`."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from lector.connector.offline.evaluation import LabelledCourse
from lector.scoring.topics.corpus import Corpus
from lector.scoring.topics.methods.lector import scores
from lector.scoring.topics.methods.lector.evidence import Evidence, gather
from lector.scoring.topics.methods.lector.scores import FITTED, Coefficients
from lector.scoring.topics.methods.lector.similarity import similarity, slide_vectors
from lector.scoring.topics.metrics import comparable
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.pipeline import read_corpus
from lector.scoring.topics.weights import to_matrix

_PENALTY = 4.0
# An index names only some of a section's topics, so prose counts for less than a labelled slide.
_PROSE_WEIGHT = 0.5


class Remembering:
    """An encoder that keeps its vectors in memory, since every fit asks for much the same phrases."""

    def __init__(self, encoder):
        self.encoder, self.cache, self.known = encoder, encoder.cache, {}

    def embed(self, texts):
        if missing := [text for text in texts if text not in self.known]:
            self.known.update(zip(missing, self.encoder.embed(missing), strict=True))
        return np.array([self.known[text] for text in texts])


@dataclass(frozen=True)
class Example:
    """A course, and for each labelled slide (signals of its terms, how much each counts as right)."""

    labelled: LabelledCourse
    author: str
    corpus: Corpus
    evidence: Evidence
    gists: np.ndarray
    choices: list


def prepare(labelled, author, encoder, further_labels=None):
    corpus = read_corpus(labelled.decks, ModelOptions(), cache=encoder.cache)
    evidence = gather(corpus)
    pairs, outline = evidence.pairs, evidence.outline
    labels = {**labelled.labels, **(further_labels or {})}
    slides = [outline.slide_of[corpus.decks[deck][page - 1]] for deck, page in labels]
    asked, cosines = np.isin(pairs.slides, slides), np.zeros(len(pairs.slides))
    gists = slide_vectors(outline.corpus, encoder)
    cosines[asked] = similarity(outline.corpus, pairs.slides[asked], pairs.terms[asked], encoder, gists)
    signals, weight = pairs.signals | {"similarity": cosines}, 1 if labelled.keywords else _PROSE_WEIGHT
    choices = [
        (_select(signals, rows), weight * _right(corpus, pairs.terms[rows], right))
        for rows, right in zip((pairs.slides == slide for slide in slides), labels.values(), strict=True)
    ]
    return Example(labelled, author, corpus, evidence, gists, choices)


def fit(examples, encoder, without=()):
    """Fit coefficients for the shipped signals, with zero for those named in `without`."""
    slide = _maximise([choice for e in examples for choice in e.choices], FITTED.slide, without)
    courses = [_course_choice(e, encoder, slide) for e in examples if e.labelled.keywords]
    return Coefficients(slide, _maximise(courses, FITTED.course, without))


def left_out(scored, examples, encoder, without=()):
    """Compute each scored course's matrix under coefficients that were fitted to the other authors."""
    fitted = {
        author: fit([other for other in examples if other.author != author], encoder, without)
        for author in {example.author for example in scored}
    }
    return [_matrix(example, encoder, fitted[example.author]) for example in scored]


def _matrix(example, encoder, coefficients):
    pairs = scores.shortlist(example.evidence, scores.SHORTLIST, encoder, coefficients.slide, example.gists)
    found = scores.weigh_evidence(example.evidence, pairs, coefficients, example.gists)
    return to_matrix(example.corpus, found, ModelOptions().topics_per_slide)


def _course_choice(example, encoder, slide):
    pairs = scores.shortlist(example.evidence, scores.SHORTLIST, encoder, slide, example.gists)
    _, signals = scores.choose_topics(example.evidence, pairs, slide)
    used = np.flatnonzero(signals["chosen"])
    return _select(signals, used), _right(example.corpus, used, example.labelled.keywords)


def _select(signals, rows):
    return {name: values[rows] for name, values in signals.items()}


def _right(corpus, terms, labels):
    spellings = {comparable(spelling) for label in labels for spelling in label}
    return np.array([comparable(corpus.terms[term].phrase) in spellings for term in terms], dtype=float)


def _maximise(choices, names, without):
    """Maximise the right terms' likelihood under a softmax in each choice, with a ridge on scaled signals."""
    choices = [(signals, right) for signals, right in choices if right.any()]
    table = np.vstack([np.column_stack([signals[name] for name in names]) for signals, _ in choices])
    right = np.concatenate([right for _, right in choices])
    group = np.repeat(range(len(choices)), [len(right) for _, right in choices])
    # A rare flag has a small deviation, and would be let grow more than a common one.
    scale = np.array([0 if name == "similarity" else 0.35 for name in names]).clip(table.std(axis=0))
    table = (table - table.mean(axis=0)) / scale * [name not in without for name in names]
    wanted = np.bincount(group, right)

    def loss(weights):
        odds = np.exp(table @ weights)
        totals = np.bincount(group, odds)
        value = wanted @ np.log(totals) - right @ table @ weights + _PENALTY * weights @ weights / 2
        return value, table.T @ (odds * (wanted / totals)[group] - right) + _PENALTY * weights

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / scale
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}
