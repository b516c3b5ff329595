"""Measures with the encoder how near a term's meaning is to its slide's (LECTOR's similarity)."""

import numpy as np

from lector.scoring.arrays import Floats, Ints
from lector.scoring.topics.corpus import Corpus
from lector.scoring.topics.encoding import Encoder, unit
from lector.scoring.topics.tokens import Passage
from lector.scoring.topics.word_frequency import zipf

_EVERYDAY = 4.7
"""The Zipf value from which a word is common: about the 2,000 most frequent ones."""


def slide_vectors(corpus: Corpus, encoder: Encoder) -> Floats:
    """Return a vector of length 1 for each slide's gist, or zeros for a slide without text."""
    written = [slide for slide, passage in enumerate(corpus.passages) if passage.text.strip()]
    if not written:
        return np.zeros((len(corpus.passages), 1))
    gists = unit(encoder.embed([gist(corpus.passages[slide]) for slide in written]))
    vectors = np.zeros((len(corpus.passages), gists.shape[1]), gists.dtype)
    vectors[written] = gists
    return vectors


def similarity(corpus: Corpus, slides: Ints, terms: Ints, encoder: Encoder, gists: Floats) -> Floats:
    """Return the cosine of each slide and term. `gists` are the `slide_vectors`."""
    if not len(slides):
        return np.zeros(0)
    terms, term_rows = np.unique(terms, return_inverse=True)
    phrases = unit(encoder.embed([corpus.terms[term].written for term in terms]))
    blocks = (slice(start, start + 4096) for start in range(0, len(slides), 4096))
    return np.concatenate(
        [(gists[slides[block]] * phrases[term_rows[block]]).sum(axis=1) for block in blocks]
    )


def gist(passage: Passage) -> str:
    """Shorten a slide to its title and, once each, the noun phrases with an uncommon word."""
    phrases = [passage.text.partition("\n")[0]]
    for first, end in passage.noun_runs:
        for word in passage.words[first:end] if first >= passage.title_length else ():
            if zipf(passage.text[word.start : word.end], passage.language) < _EVERYDAY:
                phrases.append(passage.phrase(first, end))
                break
    return " ".join(dict.fromkeys(filter(None, phrases))) or passage.text
