"""Measures how much a slide is about a term, from where it is written and from the slides before."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from lector.scoring.arrays import Ints
from lector.scoring.topics.methods.lector.outline import Outline
from lector.scoring.topics.methods.lector.term_usage import Use
from lector.scoring.topics.methods.lector.termhood import Signals
from lector.scoring.topics.tokens import Passage

_WRITTEN = ("in the title", "near the top", "repeated in prose", "defined")
_CONTEXT = ("inherited", "names the section")
_TOP_WORDS = 15
_FULL_SLIDE_WORDS = 60
_FADING = 0.7
_REACH = 8


@dataclass(frozen=True, slots=True)
class Pairs:
    """The (slide, term) pairs worth scoring, by slide, with one value of each signal for each pair."""

    slides: Ints
    terms: Ints
    signals: Signals


def salience(outline: Outline, usage: Sequence[Mapping[int, Use]], sections: Sequence[Set[int]]) -> Pairs:
    passages = outline.corpus.passages
    headings = [
        {} if slide in outline.agendas or slide in outline.examples else _heading(passage, usage[slide])
        for slide, passage in enumerate(passages)
    ]
    rows = []
    for deck in outline.corpus.decks:
        last_use = {term: slide for slide in deck for term in usage[slide]}
        for slide in deck:
            if not _is_blank(passages[slide]) and (usage[slide] or slide not in outline.housekeeping):
                inherited = _inherited(headings, deck, slide, last_use)
                rows += [
                    (slide, *row) for row in _rows(passages[slide], usage[slide], inherited, sections[slide])
                ]
    slides, terms, *signals = np.array(rows, dtype=float).reshape(-1, 2 + len(_WRITTEN + _CONTEXT)).T
    return Pairs(slides.astype(int), terms.astype(int), dict(zip(_WRITTEN + _CONTEXT, signals, strict=True)))


def _rows(
    passage: Passage, uses: Mapping[int, Use], inherited: Mapping[int, float], section: Set[int]
) -> Iterator[tuple[float, ...]]:
    # The more a slide says itself, the less it takes from those before it.
    openness = 1 / (1 + passage.length / _FULL_SLIDE_WORDS)
    top = max(_TOP_WORDS, len(passage.words) / 6)
    for term, use in uses.items():
        early, often = 1 / (1 + use.first / top), math.log1p(use.free)
        written = (use.heads, early, (1 - openness) * often, use.defined)
        yield term, *written, 0 if use.heads else openness * inherited.get(term, 0), term in section
    for term in sorted((inherited.keys() | section) - uses.keys()):
        yield term, *[0] * len(_WRITTEN), openness * inherited.get(term, 0), term in section


def _heading(passage: Passage, uses: Mapping[int, Use]) -> dict[int, float]:
    """Return the terms that later slides inherit, from a half to 1 by how much of the title they are.

    A slide without a title passes on the terms that it repeats, more weakly.
    """
    if not passage.title_length:
        return {term: 0.5 for term, use in uses.items() if use.whole > 1}
    return {
        t: 0.5 + 0.5 * (use.end - use.first) / passage.title_length for t, use in uses.items() if use.heads
    }


def _inherited(
    headings: Sequence[Mapping[int, float]], deck: range, slide: int, last_use: Mapping[int, int]
) -> dict[int, float]:
    """Return the terms of the last few titles. Slides with none are skipped, so a proof keeps its topic.

    A term that the deck never returns to ends at the next title that has a term.
    """
    inherited: dict[int, float] = {}
    earlier = (headings[before] for before in range(slide - 1, max(deck.start, slide - 50) - 1, -1))
    for steps, heading in zip(range(_REACH), filter(None, earlier), strict=False):
        for term, share in heading.items():
            if last_use[term] >= slide or not (steps or headings[slide]):
                inherited[term] = max(inherited.get(term, 0), share * _FADING**steps)
    return inherited


def _is_blank(passage: Passage) -> bool:
    """Check whether a slide has no text, or only a page number."""
    return not passage.text.strip("0123456789/- \n")
