"""What the methods ask of a pretrained encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from lector.scoring.errors import UsageError
from lector.scoring.topics.words import Passage

Floats = NDArray[np.floating]


@dataclass(frozen=True, slots=True)
class Encoding:
    """One row for each word of a passage; zeros for a word that the encoder has no token for.

    Attention is the mean over heads, received from every other word: summed over the receiving word's tokens
    and averaged over the giving word's. `upper` is its mean over the upper half of the layers.
    """

    vectors: Floats
    upper: Floats
    last: Floats


class Encoder(Protocol):
    def encode(self, passages: Sequence[Passage], *, layers: int | None = None) -> Iterator[Encoding]:
        """One encoding for each passage, in order, from the first `layers` layers or from all."""
        ...


class NoEncoder:
    """Stands in where a method needs no model."""

    def encode(self, passages: Sequence[Passage], *, layers: int | None = None) -> Iterator[Encoding]:
        raise UsageError("This method needs an encoder. Pass one, or choose titles, tfidf or binary.")


def unit(vectors: Floats) -> Floats:
    """Rows scaled to length 1; zero rows stay zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def softmax(scores: Floats, axis: int = -1) -> Floats:
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return np.asarray(powers / powers.sum(axis=axis, keepdims=True))
