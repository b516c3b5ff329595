"""The baselines that only count words: `binary`, `tfidf` and `titles`."""

import math
from collections import Counter
from collections.abc import Sequence

from lector.scoring.topics.candidates import noun_phrases
from lector.scoring.topics.corpus import Corpus, Scores, column_sums
from lector.scoring.topics.encoding import Encoder
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.vocabulary import Occurrence


def binary(corpus: Corpus, options: ModelOptions, encoder: Encoder) -> Scores:
    """Score 1 where the term is written on the slide."""
    return column_sums(corpus, [{o.term: 1.0 for o in found} for found in corpus.occurrences])


def tfidf(corpus: Corpus, options: ModelOptions, encoder: Encoder) -> Scores:
    """Score by TF-IDF with slides as documents, a smoothed inverse frequency and rows of unit length."""
    return column_sums(corpus, _tfidf(corpus.occurrences))


def titles(corpus: Corpus, options: ModelOptions, encoder: Encoder) -> Scores:
    """Score 1 where a whole noun phrase is in the title, plus a tenth of TF-IDF to break ties."""
    whole = []
    for passage, found in zip(corpus.passages, corpus.occurrences, strict=True):
        spans = set(noun_phrases(passage))
        whole.append([o for o in found if (o.first, o.end) in spans or corpus.terms[o.term].given])
    rows = _tfidf(whole)
    for passage, found, row in zip(corpus.passages, whole, rows, strict=True):
        in_title = {o.term for o in found if o.first < passage.title_length}
        row.update({term: (term in in_title) + score / 10 for term, score in row.items()})
    return column_sums(corpus, rows)


def _tfidf(occurrences: Sequence[Sequence[Occurrence]]) -> list[dict[int, float]]:
    counts = [Counter(o.term for o in found) for found in occurrences]
    spread = Counter(term for row in counts for term in row)
    rarity = {term: 1 + math.log((1 + len(counts)) / (1 + slides)) for term, slides in spread.items()}
    rows = [{term: count * rarity[term] for term, count in row.items()} for row in counts]
    lengths = [math.hypot(*row.values()) for row in rows]
    return [
        {t: score / length for t, score in row.items()} for row, length in zip(rows, lengths, strict=True)
    ]
