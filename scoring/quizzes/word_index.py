"""Scores slides against a question word by word, as the recall of BERTScore does (Zhang et al. 2020)."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.topics.encoding import Encoder, unit
from lector.scoring.topics.tokens import Passage
from lector.scoring.topics.word_frequency import zipf

_WEIGHTLESS, _HEAVIEST = 6.25, 2.5
"""A word's weight is how far its Zipf value lies below the first, up to the second."""
_SAME_WORD, _WHOLE_TEXT = 0.3, 0.25


class WordIndex:
    """The words of a course's slides, with their vectors in context if there is an encoder."""

    def __init__(self, slides: Sequence[Passage], encoder: Encoder | None) -> None:
        self._encoder, self._count = encoder, len(slides)
        self._slides_with: dict[str, list[int]] = defaultdict(list)
        for number, passage in enumerate(slides):
            for key in {word.key for word in passage.words if word.key}:
                self._slides_with[key].append(number)
        self._written = [number for number, passage in enumerate(slides) if _keyed(passage)]
        if encoder and self._written:
            vectors = _vectors(encoder, [slides[number] for number in self._written])
            self._starts = np.cumsum([0, *map(len, vectors[:-1])])
            words = np.concatenate(vectors)
            # What all of a course's words have in common tells none of its slides apart.
            self._centre = words.mean(axis=0)
            self._words = unit(words - self._centre)
            self._wholes = unit(np.add.reduceat(self._words, self._starts))

    def scores(self, questions: Sequence[Passage]) -> Floats:
        """Return questions x slides: the mean over a question's words of how well the slide says each."""
        scores = np.zeros((len(questions), self._count))
        asked = [number for number, passage in enumerate(questions) if _keyed(passage) and self._written]
        for number in asked:
            scores[number] = self._by_spelling(questions[number])
        if self._encoder and asked:
            vectors = _vectors(self._encoder, [questions[number] for number in asked])
            for number, own in zip(asked, vectors, strict=True):
                scores[number, self._written] += self._by_meaning(questions[number], own)
        return scores

    def _by_spelling(self, question: Passage) -> Floats:
        scores = np.zeros(self._count)
        for place, weight in zip(_keyed(question), _weights(question), strict=True):
            if slides := self._slides_with.get(question.words[place].key):
                scores[slides] += weight * np.log1p(self._count / len(slides)) / np.log1p(self._count)
        return _SAME_WORD * scores

    def _by_meaning(self, question: Passage, vectors: Floats) -> Floats:
        words = unit(vectors - self._centre)
        nearest = np.maximum.reduceat(words @ self._words.T, self._starts, axis=1)
        whole = self._wholes @ unit(words.sum(axis=0))
        return np.asarray(_weights(question) @ nearest + _WHOLE_TEXT * whole)


def _weights(question: Passage) -> Floats:
    """Weigh by rarity in ordinary language. "Which" and "why" are rare on slides, but say nothing."""
    common = [zipf(question.phrase(place, place + 1), question.language) for place in _keyed(question)]
    weights = np.clip(_WEIGHTLESS - np.array(common), 0, _HEAVIEST)
    return np.asarray(weights / max(weights.sum(), _HEAVIEST))


def _keyed(passage: Passage) -> list[int]:
    return [place for place, word in enumerate(passage.words) if word.key]


def _vectors(encoder: Encoder, passages: Sequence[Passage]) -> list[Floats]:
    encoded = zip(passages, encoder.encode(passages), strict=True)
    return [one.vectors[_keyed(passage)] for passage, one in encoded]
