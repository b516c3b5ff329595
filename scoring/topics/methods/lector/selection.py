"""Chooses which terms are the course's topics, and which of them share each slide's time."""

from collections.abc import Iterator, Mapping, Sequence, Set

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.topics.methods.lector.evidence import Evidence
from lector.scoring.topics.methods.lector.term_usage import Use

Shares = Sequence[Mapping[int, float]]
"""Each slide's terms with their shares of it, heaviest first."""

_LEAST_MASS = 0.25
_LEAST_MASS_ONCE = 0.5
"""What stands on one slide only is more often a scrap or part of an example, and needs more."""
_ASIDE = 0.1
_BORROWED = 0.5
_LEAD = 1.25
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
    """Keep the terms that have enough mass, are a slide's subject or come from the teacher.

    A slide with none of these keeps its best term.
    """
    recurs = evidence.terms["recurs"]
    least = np.where(recurs > 0, _LEAST_MASS, _LEAST_MASS_ONCE)
    topics = set(np.flatnonzero(masses >= least).tolist())
    topics.update(number for number, term in enumerate(evidence.outline.corpus.terms) if term.given)
    topics |= set(_subjects(evidence, shares, topics))
    rows = ({term: share for term, share in row.items() if term in topics} for row in shares)
    return [
        _heaviest(own_first(kept, uses, recurs)) if kept else dict([*row.items()][:1])
        for kept, row, uses in zip(rows, shares, evidence.usage, strict=True)
    ]


def own_first(row: Mapping[int, float], uses: Mapping[int, Use], recurs: Floats) -> dict[int, float]:
    """Return a slide's shares, heaviest first.

    On a slide with a subject of its own, limit the terms that are not written there, or only in passing.
    A title that the body repeats comes first.
    """
    if any(term in uses and uses[term].heads and uses[term].whole for term in row):
        own = {t for t in row if t in uses and (uses[t].heads or uses[t].defined or recurs[t])}
        most = _BORROWED * max(row[term] for term in own)
        row = {term: value if term in own else min(value, most) for term, value in row.items()}
    for title in [term for term in row if term in uses and uses[term].is_title and uses[term].count > 1]:
        others = max((value for term, value in row.items() if term != title), default=0)
        row = {**row, title: max(row[title], _LEAD * others)}
    total = sum(row.values())
    return {term: row[term] / total for term in sorted(row, key=row.__getitem__, reverse=True)}


def _subjects(evidence: Evidence, shares: Shares, topics: Set[int]) -> Iterator[int]:
    """Yield the terms that are a whole title, or are in one and outweigh the `topics` written there."""
    outline = evidence.outline
    for slide, uses in enumerate(evidence.usage):
        written = [] if slide in outline.examples else [term for term in shares[slide] if term in uses]
        for place, term in enumerate(term for term in written if uses[term].heads or term in topics):
            if place == 0 or uses[term].is_title:
                yield term


def _heaviest(row: Mapping[int, float]) -> dict[int, float]:
    rival = _RIVAL * max(row.values())
    return {
        term: share
        for place, (term, share) in enumerate(row.items())
        if share >= (_LEAST_SHARE if place < _USUAL_TOPICS else rival)
    }
