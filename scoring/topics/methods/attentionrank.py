"""AttentionRank (Ding and Luo 2021), with a slide as the document and its lines as the sentences."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.topics.corpus import Corpus, Scores, column_sums
from lector.scoring.topics.encoding import EncodedPassage, Encoder, softmax, unit
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.tokens import Passage, PosTag
from lector.scoring.topics.vocabulary import Occurrence

_ATTENTION_SHARE = 0.8


def score(corpus: Corpus, options: ModelOptions, encoder: Encoder) -> Scores:
    slides = zip(corpus.passages, corpus.occurrences, encoder.encode(corpus.passages), strict=True)
    return column_sums(corpus, [_slide(*slide) for slide in slides])


def cross_attention(candidate: Floats, sentences: Sequence[Floats]) -> float:
    """Return the cosine between a candidate and the document's vector as the candidate attends to it."""
    document = _pool(np.array([_sentence_vector(candidate, sentence) for sentence in sentences]))
    return float(unit(document) @ unit(candidate.mean(axis=0)))


def _slide(passage: Passage, found: Sequence[Occurrence], encoding: EncodedPassage) -> dict[int, float]:
    if not found:
        return {}
    attention: dict[int, float] = defaultdict(float)
    candidates: dict[int, Floats] = {}
    for one in found:
        term, first, end = one.term, one.first, one.end
        attention[term] += float(encoding.last[first:end].sum())
        candidates.setdefault(term, encoding.vectors[first:end])
    lines = groupby(range(len(passage.words)), key=lambda index: passage.words[index].tag == PosTag.BREAK)
    sentences = [encoding.vectors[list(words)] for is_break, words in lines if not is_break]
    cross = [cross_attention(candidate, sentences) for candidate in candidates.values()]
    mixed = _ATTENTION_SHARE * _scaled(list(attention.values())) + (1 - _ATTENTION_SHARE) * _scaled(cross)
    return dict(zip(candidates, mixed.tolist(), strict=True))


def _sentence_vector(candidate: Floats, sentence: Floats) -> Floats:
    affinity = sentence @ candidate.T
    rows, columns = softmax(affinity, axis=1), softmax(affinity, axis=0)
    attended, returned = rows @ candidate, rows @ (columns.T @ sentence)
    return _pool((sentence + attended + sentence * attended + sentence * returned) / 4)


def _pool(vectors: Floats) -> Floats:
    return np.asarray(softmax(vectors @ vectors.T).mean(axis=0) @ vectors)


def _scaled(values: Sequence[float]) -> Floats:
    low, spread = min(values), max(values) - min(values)
    return (np.array(values) - low) / spread if spread else np.ones(len(values))
