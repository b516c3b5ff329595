"""Measures how likely a phrase is to be a term of this course, wherever it is written."""

import math
import re
from collections.abc import Mapping, Sequence, Set

import numpy as np
from numpy.typing import NDArray

from lector.scoring.arrays import Floats
from lector.scoring.topics.methods.lector.outline import Outline
from lector.scoring.topics.methods.lector.sections import Named
from lector.scoring.topics.methods.lector.term_usage import Use
from lector.scoring.topics.tokens import Passage, PosTag
from lector.scoring.topics.word_frequency import RAREST, zipf

Signals = dict[str, Floats]

_WORDING = ("technical", "everyday word", "compound", "linked", "code")
# Words of a phrase meet more often than chance would have it: some 30 times, for each word after the first.
_COHESION = 1.5
_CODE = re.compile(r"\w[._]\w|[a-z]{2}\d|^\d+ |\b[a-z]{3,}[A-Z][a-z]")


def termhood(outline: Outline, usage: Sequence[Mapping[int, Use]], named: Named) -> Signals:
    """Return one value of each signal for each term. A term that is written nowhere has zeros."""
    corpus, size = outline.corpus, len(outline.corpus.terms)
    uses = [(slide, term, use) for slide, row in enumerate(usage) for term, use in row.items()]
    rows = [(s, t, u.count, u.whole, u.free > 0, u.heads) for s, t, u in uses]
    slides, terms, count, whole, free, heads = np.array(rows, dtype=int).reshape(-1, 6).T

    def total(values: Floats) -> Floats:
        return np.bincount(terms, values, size).astype(float)

    def among(some: Set[int]) -> NDArray[np.bool_]:
        return np.isin(np.arange(size), list(some))

    on_agenda = total(np.isin(slides, list(outline.agendas)) * whole) > 0
    counts, on_cover = total(count), np.isin(slides, list(outline.covers))
    covers = total(on_cover * free)
    length = sum(passage.length for passage in corpus.passages)
    wording = np.zeros((size, len(_WORDING)))
    for term, (slide, use) in {term: (slide, use) for slide, term, use in reversed(uses)}.items():
        wording[term] = _wording(corpus.passages[slide], use, counts[term] / length)
    return {
        **dict(zip(_WORDING, wording.T, strict=True)),
        "stands alone": total(whole) / np.maximum(counts, 1),
        "recurs": 1.0 * (total(whole > 0) > 1),
        "listed": 1.0 * (on_agenda | among(frozenset().union(*named.sections))),
        "names a lecture": 1.0 * ((total(on_cover * heads) > 0) | among(named.decks)),
        # A cover also names people and places, which are on no other slide.
        "on a cover": (covers > 0) * (total(1.0 - on_cover) > 0) / np.maximum(covers, 1),
    }


def _wording(passage: Passage, use: Use, rate: float) -> tuple[float, ...]:
    """Measure a phrase's frequency against ordinary language, its commonest word, and its shape."""
    words = [word for word in passage.words[use.first : use.end] if word.tag != PosTag.LINK]
    words = words or [passage.words[use.first]]
    ordinary = [zipf(passage.text[word.start : word.end], passage.language) for word in words]
    expected = max(RAREST, sum(ordinary) - (9 - _COHESION) * (len(words) - 1))
    return (
        math.log10(rate) + 9 - expected,
        max(ordinary),
        len(words) > 1,
        len(words) < use.end - use.first,
        _CODE.search(passage.phrase(use.first, use.end)) is not None,
    )
