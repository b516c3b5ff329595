"""The interface of a pretrained encoder, and arithmetic on its vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.errors import UsageError
from lector.scoring.topics.tokens import Passage

_NEEDED = "This method needs an encoder. Pass one, or choose titles, tfidf or binary."


@dataclass(frozen=True, slots=True)
class EncodedPassage:
    """A passage's vectors and attention, one row a word. A word without a token has zeros.

    Attention is the mean over heads, received from every other word: summed over the receiving word's tokens
    and averaged over the giving word's. `upper` is its mean over the upper half of the layers.
    """

    vectors: Floats
    upper: Floats
    last: Floats


class Encoder(Protocol):
    def encode(self, passages: Sequence[Passage]) -> Iterator[EncodedPassage]:
        """Encode each passage, in order."""
        ...

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return one row for each text, which must not be empty: the mean of its tokens' vectors."""
        ...


class NoEncoder:
    """The encoder for methods that need no model. Any use raises UsageError."""

    def encode(self, passages: Sequence[Passage]) -> Iterator[EncodedPassage]:
        raise UsageError(_NEEDED)

    def embed(self, texts: Sequence[str]) -> Floats:
        raise UsageError(_NEEDED)


def unit(vectors: Floats) -> Floats:
    """Return rows scaled to length 1; zero rows stay zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def softmax(scores: Floats, axis: int = -1) -> Floats:
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return np.asarray(powers / powers.sum(axis=axis, keepdims=True))


def slide_vector(deck_title: Floats, title: Floats, body: Floats, phi: float) -> Floats:
    """Compute the paper's slide vector from the word vectors of the deck's title and this title and body.

    The deck's title weighs the title's words, and these weigh the body's. A slide with no words has zeros.
    """
    if not len(title):
        title, body = body, title
    if not len(title):
        return np.zeros(title.shape[1], dtype=title.dtype)
    affinity = (deck_title if len(deck_title) else title) @ title.T / phi
    weights = softmax(affinity, axis=0).mean(axis=1) @ softmax(affinity, axis=1)
    if not len(body):
        return np.asarray(weights @ title)
    return np.asarray(weights @ softmax(title @ body.T / phi) @ body)
