"""CorrAv's word model: how probable each word is in each of its contexts (steps 1 and 2)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.upcoming.occurrences import SlideLines, TopicOccurrences

_BM25_K1, _BM25_B = 1.2, 0.75
_EM_STEPS = 30
_LEAST_VARIANCE = 0.05

Contexts = list[dict[int, float]]
"""`contexts[w][c]` is P(w, c)."""


def context_probabilities(history: TopicOccurrences, components: int, *, plain_mean: bool) -> Contexts:
    """P(w, c) = Σ BM25(w, n) · P(w, c, n) / n over lectures n; with `plain_mean`, divided by N instead."""
    relevance = bm25(history.counts())
    contexts: Contexts = [defaultdict(float) for _ in history.topics]
    for n, lecture in enumerate(history.lectures):
        divisor = len(history.lectures) if plain_mean else n + 1
        for word, sentences in _company(lecture).items():
            for context, weight in mixture_weights(sentences, components).items():
                contexts[word][context] += relevance[n, word] * weight / divisor
    return contexts


def bm25(counts: Floats) -> Floats:
    """Okapi BM25 of each word in each lecture, with the form of IDF that is never negative."""
    holders = (counts > 0).sum(axis=0)
    rarity = np.log(1 + (len(counts) - holders + 0.5) / (holders + 0.5))
    lengths = counts.sum(axis=1, keepdims=True)
    damping = _BM25_K1 * (1 - _BM25_B + _BM25_B * lengths / max(lengths.mean(), 1e-12))
    return np.asarray(rarity * counts * (_BM25_K1 + 1) / (counts + damping))


def mixture_weights(sentences: Sequence[frozenset[int]], components: int) -> dict[int, float]:
    """The weights of a Gaussian mixture over a word's sentences, one component for each commonest context.

    A sentence is the unit vector of its contexts. A component stays at the mean of the sentences that have
    its context, and so keeps its meaning; EM fits the weights and one spherical variance.
    """
    uses = Counter(context for sentence in sentences for context in sorted(sentence))
    chosen = [context for context, _ in uses.most_common(components)]
    if len(chosen) == 1 or len(set(sentences)) == 1:
        return dict.fromkeys(chosen, 1 / len(chosen))
    has = np.array([[context in sentence for context, _ in uses.most_common()] for sentence in sentences])
    points = has / np.sqrt(has.sum(axis=1, keepdims=True))
    members = has[:, : len(chosen)]
    means = members.T @ points / members.sum(axis=0)[:, None]
    squares = ((points[:, None] - means[None]) ** 2).sum(axis=2)
    return dict(zip(chosen, _fit(squares, len(uses)).tolist(), strict=True))


def _fit(squares: Floats, dimensions: int) -> Floats:
    weights, variance = np.full(squares.shape[1], 1 / squares.shape[1]), 1.0
    for _ in range(_EM_STEPS):
        shares = weights * np.exp(-squares / (2 * variance))
        shares /= shares.sum(axis=1, keepdims=True)
        before, weights = weights, shares.mean(axis=0)
        variance = max((shares * squares).sum() / (len(squares) * dimensions), _LEAST_VARIANCE)
        if np.abs(weights - before).max() < 1e-3 and variance == _LEAST_VARIANCE:
            break
    return weights


def _company(lecture: Iterable[SlideLines]) -> dict[int, list[frozenset[int]]]:
    """For each word, the other words of each sentence in which it is not alone."""
    company = defaultdict(list)
    for sentence in (sentence for lines in lecture for sentence in _sentences(lines) if len(sentence) > 1):
        for word in sentence:
            company[word].append(sentence - {word})
    return company


def _sentences(lines: SlideLines) -> Iterator[frozenset[int]]:
    """A bullet is seldom a whole sentence: the title is its subject."""
    title, *body = lines
    yield frozenset(title)
    yield from (frozenset(title + line) for line in body if line)
