"""Small courses, and an encoder that needs no model."""

import zlib

import numpy as np

from lector.scoring.slides import Deck, Slide
from lector.scoring.topic_choices import TopicChoices
from lector.scoring.topics.encoding import EncodedPassage
from lector.scoring.topics.normalize import topic_key
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.pipeline import compute_matrix


def deck(*pages):
    """Each page's first line is its title."""
    return Deck("deck.md", tuple(Slide(*page.partition("\n")[::2]) for page in pages))


STRUCTURES = [
    deck(
        "Hash tables\nA hash table is an array of buckets.\nThe hash function picks a bucket.",
        "Hash function\nA good hash function avoids collisions.",
        "Example\nWe insert three keys.",
        "",
    ),
    deck(
        "Binary search trees\nA binary search tree (BST) keeps its keys in order.",
        "Rotation\nA rotation keeps the BST in balance.\nA hash table needs no rotation.",
    ),
]


class HashEncoder:
    """A word's vector comes from its key, a text's is the sum of its words', and attention is even."""

    def encode(self, passages):
        for passage in passages:
            attention = np.ones(len(passage.words))
            yield EncodedPassage(
                np.array([_vector(word.key) for word in passage.words]), attention, attention
            )

    def embed(self, texts):
        return np.array([sum(_vector(topic_key(word)) for word in text.split()) for text in texts])


def _vector(key):
    return np.random.default_rng(zlib.crc32(key.encode())).normal(size=64)


def matrix_of(decks, method="lector", *, fixed=None, language=None, per_slide=5, **choices):
    options = ModelOptions(method=method, topics_per_slide=per_slide)
    return compute_matrix(
        decks, options, HashEncoder(), choices=TopicChoices(**choices), fixed=fixed, language=language
    )


def phrases(matrix):
    return [topic.phrase.lower() for topic in matrix.topics]


def weights(matrix, page, deck=0):
    """A page's weights by phrase, heaviest first."""
    return {phrases(matrix)[topic]: weight for topic, weight in matrix.weights[deck][page - 1]}


def leaders(matrix, deck=0):
    return [phrases(matrix)[row[0][0]] if row else None for row in matrix.weights[deck]]
