"""CorrAv (Bahrainian and Crestani 2018): which LDA topics, here called themes, continue.

A meeting is a lecture, a word is one of the course's topics, and LDA's documents are the slides.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from lector.scoring.arrays import Floats
from lector.scoring.settings_base import SettingsGroup
from lector.scoring.upcoming.occurrences import TopicOccurrences
from lector.scoring.upcoming.word_model import Contexts, context_probabilities

_NAMING_WORDS = 5


class CorrAvOptions(SettingsGroup):
    """What the source leaves open."""

    themes: int = Field(default=10, ge=2, description="LDA topics.")
    theme_words: int = Field(
        default=20, ge=1, description="A theme's own words are this many most probable ones."
    )
    components: int = Field(default=5, ge=1, description="K: a word's commonest contexts in each lecture.")
    plain_mean: bool = Field(
        default=False, description="Weigh lectures equally, not lecture n by 1/n as printed."
    )
    threshold: float = Field(
        default=0.48, ge=-1, le=1, description="A theme continues above this correlation."
    )
    seed: int = Field(default=0, ge=0, description="Seed of LDA.")


FORMS = {"corrav": CorrAvOptions(), "corrav-mean": CorrAvOptions(plain_mean=True, threshold=0.34)}
"""By method name, each with the threshold that tests/benchmarks/upcoming.py fitted."""


@dataclass(frozen=True, slots=True)
class LdaTopic:
    """An LDA topic, named by its most probable words."""

    words: tuple[str, ...]
    correlation: float
    continues: bool


class CorrAv:
    """The model of one history, which must mention some topic. Equal seeds give equal results."""

    def __init__(self, history: TopicOccurrences, options: CorrAvOptions) -> None:
        from sklearn.decomposition import LatentDirichletAllocation  # Slow to import.

        self._history, self._options = history, options
        slides = np.vstack(history.slide_counts())
        self._lda = LatentDirichletAllocation(options.themes, max_iter=20, random_state=options.seed)
        self._lda.fit(slides[slides.any(axis=1)])
        self._uses: Floats = self._lda.components_
        contexts = context_probabilities(history, options.components, plain_mean=options.plain_mean)
        self.correlations = np.array(
            [correlation(theme / theme.sum(), contexts, options.theme_words) for theme in self._uses]
        )

    def themes(self) -> list[LdaTopic]:
        """The likeliest to continue first."""
        themes = [
            LdaTopic(self._name(uses), float(value), bool(value > self._options.threshold))
            for uses, value in zip(self._uses, self.correlations, strict=True)
        ]
        return sorted(themes, key=lambda theme: -theme.correlation)

    def topic_scores(self) -> Floats:
        """For each of the course's topics, its themes' correlations weighed by P(theme | topic)."""
        return np.asarray(self.correlations @ self._uses / self._uses.sum(axis=0))

    def theme_counts(self, slides: Floats) -> Floats:
        """How many of a lecture's mentions (slides x topics) LDA infers to belong to each theme."""
        if not slides.any():
            return np.zeros(len(self._uses))
        return np.asarray(slides.sum(axis=1) @ self._lda.transform(slides))

    def _name(self, uses: Floats) -> tuple[str, ...]:
        best = np.argsort(-uses, kind="stable")[:_NAMING_WORDS]
        return tuple(self._history.topics[word].phrase for word in best)


def correlation(theme: Floats, contexts: Contexts, theme_words: int) -> float:
    """Steps 3 and 4: Pearson's r between a theme's word distribution and P(w, c); 0 if one is constant."""
    vector = np.array([max(known.values(), default=0.0) for known in contexts])
    for word in np.argsort(-theme, kind="stable")[:theme_words]:
        if known := contexts[word]:
            vector[word] = known[max(known, key=lambda context: theme[context])]
    if min(np.ptp(vector), np.ptp(theme)) < 1e-12:
        return 0.0
    return float(np.corrcoef(vector, theme)[0, 1])
