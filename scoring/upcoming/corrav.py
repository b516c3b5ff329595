"""Forecasts which LDA topics continue, by CorrAv (Bahrainian and Crestani 2018).

A meeting is a lecture, a word is one of the course's topics, and LDA's documents are the slides.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from lector.scoring.arrays import Floats
from lector.scoring.settings_base import SettingsGroup
from lector.scoring.upcoming.occurrences import SlideLines, TopicOccurrences

_NAMING_WORDS = 5
_BM25_K1, _BM25_B = 1.2, 0.75
_EM_STEPS = 30
_LEAST_VARIANCE = 0.05

Contexts = list[dict[int, float]]
"""`contexts[w][c]` is P(w, c)."""


class CorrAvOptions(SettingsGroup):
    """The parameters that the paper leaves open."""

    lda_topics: int = Field(default=10, ge=2, description="How many LDA topics to find.")
    top_words: int = Field(
        default=20, ge=1, description="How many of its most probable words an LDA topic owns."
    )
    components: int = Field(default=5, ge=1, description="K: a word's commonest contexts in each lecture.")
    plain_mean: bool = Field(
        default=False, description="Weigh lectures equally, not lecture n by 1/n as printed."
    )
    threshold: float = Field(
        default=0.48, ge=-1, le=1, description="An LDA topic continues above this correlation."
    )
    seed: int = Field(default=0, ge=0, description="Seed of LDA.")


FORMS = {"corrav": CorrAvOptions(), "corrav-mean": CorrAvOptions(plain_mean=True, threshold=0.34)}
"""By method name, each with a threshold that tests/benchmarks/upcoming.py fitted on four courses."""


@dataclass(frozen=True, slots=True)
class LdaTopic:
    """An LDA topic, named by its most probable words."""

    words: tuple[str, ...]
    correlation: float
    continues: bool


class CorrAv:
    """The model fitted to past lectures, which must mention some topic. Equal seeds give equal results."""

    def __init__(self, past: TopicOccurrences, options: CorrAvOptions) -> None:
        from sklearn.decomposition import LatentDirichletAllocation  # Slow to import.

        self._past, self._options = past, options
        slides = np.vstack(past.slide_counts())
        self.lda = LatentDirichletAllocation(options.lda_topics, max_iter=20, random_state=options.seed)
        self.lda.fit(slides[slides.any(axis=1)])
        self._uses: Floats = self.lda.components_
        contexts = context_probabilities(past, options.components, plain_mean=options.plain_mean)
        self.correlations = np.array(
            [
                correlation(lda_topic / lda_topic.sum(), contexts, options.top_words)
                for lda_topic in self._uses
            ]
        )

    def lda_topics(self) -> list[LdaTopic]:
        """Return the LDA topics, the likeliest to continue first."""
        lda_topics = [
            LdaTopic(self._name(uses), float(value), bool(value > self._options.threshold))
            for uses, value in zip(self._uses, self.correlations, strict=True)
        ]
        return sorted(lda_topics, key=lambda lda_topic: -lda_topic.correlation)

    def topic_scores(self) -> Floats:
        """Score each course topic by the LDA topics' correlations, weighted by P(LDA topic | topic)."""
        return np.asarray(self.correlations @ self._uses / self._uses.sum(axis=0))

    def _name(self, uses: Floats) -> tuple[str, ...]:
        best = np.argsort(-uses, kind="stable")[:_NAMING_WORDS]
        return tuple(self._past.topics[word].phrase for word in best)


def correlation(lda_topic: Floats, contexts: Contexts, top_words: int) -> float:
    """Return Pearson's r of an LDA topic's words and P(w, c), or 0 if one is constant (steps 3 and 4)."""
    vector = np.array([max(known.values(), default=0.0) for known in contexts])
    for word in np.argsort(-lda_topic, kind="stable")[:top_words]:
        if known := contexts[word]:
            vector[word] = known[max(known, key=lambda context: lda_topic[context])]
    if min(np.ptp(vector), np.ptp(lda_topic)) < 1e-12:
        return 0.0
    return float(np.corrcoef(vector, lda_topic)[0, 1])


def context_probabilities(past: TopicOccurrences, components: int, *, plain_mean: bool) -> Contexts:
    """Sum BM25(w, n) · P(w, c, n) / n over lectures n for P(w, c) (steps 1, 2); `plain_mean` divides by N."""
    relevance = bm25(past.counts())
    contexts: Contexts = [defaultdict(float) for _ in past.topics]
    for n, lecture in enumerate(past.lectures):
        divisor = len(past.lectures) if plain_mean else n + 1
        for word, sentences in _company(lecture).items():
            for context, weight in mixture_weights(sentences, components).items():
                contexts[word][context] += relevance[n, word] * weight / divisor
    return contexts


def bm25(counts: Floats) -> Floats:
    """Return Okapi BM25 of each word in each lecture, with the form of IDF that is never negative."""
    lectures_with = (counts > 0).sum(axis=0)
    rarity = np.log(1 + (len(counts) - lectures_with + 0.5) / (lectures_with + 0.5))
    lengths = counts.sum(axis=1, keepdims=True)
    damping = _BM25_K1 * (1 - _BM25_B + _BM25_B * lengths / max(lengths.mean(), 1e-12))
    return np.asarray(rarity * counts * (_BM25_K1 + 1) / (counts + damping))


def mixture_weights(sentences: Sequence[frozenset[int]], components: int) -> dict[int, float]:
    """Fit the weights of a Gaussian mixture over a word's sentences, a component per commonest context.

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
    """Collect, for each word, the other words of each sentence in which it is not alone."""
    company = defaultdict(list)
    for sentence in (sentence for lines in lecture for sentence in _sentences(lines) if len(sentence) > 1):
        for word in sentence:
            company[word].append(sentence - {word})
    return company


def _sentences(lines: SlideLines) -> Iterator[frozenset[int]]:
    """Yield a slide's sentences. Each line is joined to the title, since a bullet is seldom a sentence."""
    title, *body = lines
    yield frozenset(title)
    yield from (frozenset(title + line) for line in body if line)
