"""Fits the default method's coefficients to labelled courses, for `topics_quality`."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from lector.connector.evaluation import LabelledCourse
from lector.scoring.topics.corpus import Corpus
from lector.scoring.topics.methods.lector import scores
from lector.scoring.topics.methods.lector.coefficients import Coefficients
from lector.scoring.topics.methods.lector.meaning import similarity
from lector.scoring.topics.metrics import comparable
from lector.scoring.topics.model import read_corpus
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.weights import to_matrix

PENALTY = 8.0


@dataclass(frozen=True)
class Example:
    """A course, and for each labelled slide (signals of its terms, which of those terms are right)."""

    labelled: LabelledCourse
    corpus: Corpus
    evidence: scores.Evidence
    choices: list


def prepare(labelled, encoder):
    corpus = read_corpus(labelled.decks, ModelOptions(), cache=encoder.cache)
    evidence = scores.gather(corpus)
    pairs, choices = evidence.pairs, []
    for (deck, page), labels in labelled.labels.items():
        rows = pairs.slides == evidence.outline.slide_of[corpus.decks[deck][page - 1]]
        signals = {name: values[rows] for name, values in pairs.signals.items()}
        signals["similarity"] = similarity(evidence.outline.corpus, pairs.slides[rows], pairs.terms[rows], encoder)
        choices.append((signals, _right(corpus, pairs.terms[rows], labels)))
    return Example(labelled, corpus, evidence, choices)


def fit(examples, encoder, slide_signals, course_signals):
    slide = _maximise([choice for example in examples for choice in example.choices], slide_signals)
    choices = []
    for example in examples:
        pairs = scores.shortlist(example.evidence, scores.SHORTLIST, encoder, slide)
        signals = scores.course_signals(example.evidence, scores.slide_shares(example.evidence, pairs, slide))
        used = np.flatnonzero(signals["mass"])
        right = _right(example.corpus, used, example.labelled.keywords)
        choices.append(({name: values[used] for name, values in signals.items()}, right))
    return Coefficients(slide, _maximise(choices, course_signals))


def matrix_of(corpus, encoder, coefficients):
    options = ModelOptions()
    return to_matrix(corpus, scores.score_terms(corpus, options, encoder, coefficients), options.topics_per_slide)


def left_out(examples, encoder, slide_signals, course_signals):
    """For each course, the coefficients fitted to the others."""
    others = ([other for other in examples if other is not example] for example in examples)
    return [fit(rest, encoder, slide_signals, course_signals) for rest in others]


def _right(corpus, terms, labels):
    spellings = {comparable(spelling) for label in labels for spelling in label}
    return np.array([comparable(corpus.terms[term].phrase) in spellings for term in terms], dtype=float)


def _maximise(choices, names):
    """The likelihood of the right terms under a softmax in each choice, with a ridge on scaled signals."""
    choices = [(signals, right) for signals, right in choices if right.any()]
    table = np.vstack([np.column_stack([signals[name] for name in names]) for signals, _ in choices])
    right = np.concatenate([right for _, right in choices])
    group = np.repeat(range(len(choices)), [len(right) for _, right in choices])
    # A rare flag has a small deviation, and would be held down harder than a common one.
    scale = np.array([0.15 if name == "similarity" else 0.35 for name in names]).clip(table.std(axis=0))
    table, wanted = table / scale, np.bincount(group, right)

    def loss(weights):
        odds = np.exp(table @ weights)
        totals = np.bincount(group, odds)
        value = wanted @ np.log(totals) - right @ table @ weights + PENALTY * weights @ weights / 2
        return value, table.T @ (odds * (wanted / totals)[group] - right) + PENALTY * weights

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / scale
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}
