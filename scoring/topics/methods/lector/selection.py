"""Chooses which terms are the course's topics, and which of them share each slide's time."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.topics.methods.lector.evidence import Evidence

Shares = Sequence[Mapping[int, float]]
"""Each slide's terms with their shares of it, heaviest first."""

_LEAST_MASS = 0.25
_LEAST_MASS_ONCE = 0.5
"""What stands on one slide only is more often a scrap or part of an example, and needs more."""
_ASIDE = 0.1
_RARE = 4
_USUAL_TOPICS = 3
_LEAST_SHARE = 0.02
_RIVAL = 0.7
"""A slide has more than its usual number of topics only if they weigh this much of its heaviest."""


def mass(evidence: Evidence, shares: Shares) -> Floats:
    """Return the number of slides that each term is worth. Agendas and examples teach few of their terms."""
    outline = evidence.outline
    total = [0.0] * len(outline.corpus.terms)
    for slide, row in enumerate(shares):
        worth = _ASIDE if slide in outline.agendas or slide in outline.examples else 1
        for term, share in row.items():
            total[term] += worth * share
    return np.array(total)


def select(evidence: Evidence, shares: Shares, masses: Floats) -> list[dict[int, float]]:
    """Keep the terms that have enough mass, head a slide or come from the teacher.

    A slide with none of these keeps its best term.
    """
    least = np.where(evidence.terms["recurs"] > 0, _LEAST_MASS, _LEAST_MASS_ONCE)
    topics = {*np.flatnonzero(masses >= least).tolist(), *_headings(evidence, shares)}
    topics.update(number for number, term in enumerate(evidence.outline.corpus.terms) if term.given)
    rows = [{t: share for t, share in row.items() if t in topics and share >= _LEAST_SHARE} for row in shares]
    return [
        _heaviest(kept) if kept else dict([*row.items()][:1]) for kept, row in zip(rows, shares, strict=True)
    ]


def _headings(evidence: Evidence, shares: Shares) -> Iterator[int]:
    """Yield the terms of titles that lead their slide, or that are all the title and no everyday word."""
    outline, commonness = evidence.outline, evidence.terms["everyday word"]
    for slide, (passage, uses) in enumerate(zip(outline.corpus.passages, evidence.usage, strict=True)):
        for place, term in enumerate(() if slide in outline.examples else shares[slide]):
            if (use := uses.get(term)) and use.heads:
                alone = (use.first, use.end) == (0, passage.title_length)
                if place == 0 or (alone and commonness[term] < _RARE):
                    yield term


def _heaviest(row: Mapping[int, float]) -> dict[int, float]:
    least = _RIVAL * max(row.values())
    return {
        t: share for place, (t, share) in enumerate(row.items()) if place < _USUAL_TOPICS or share >= least
    }
