"""Ranks the topics of lectures 1..N by how likely lecture N + 1 is to continue them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.errors import UsageError
from lector.scoring.matrix import Matrix
from lector.scoring.slides import Deck
from lector.scoring.upcoming.corrav import FORMS, CorrAv, CorrAvOptions, LdaTopic
from lector.scoring.upcoming.occurrences import TopicOccurrences, find_occurrences

AMONG = 100
DEFAULT = "lasting"
METHODS: dict[str, Callable[[TopicOccurrences], Floats]] = {
    "lasting": lambda past: decayed(past.counts(), half_life_lectures=3),
    "decayed": lambda past: decayed(past.counts()),
    "recency": lambda past: recency(past.counts()),
    "frequency": lambda past: frequency(past.counts()),
    "corrav": lambda past: CorrAv(past, FORMS["corrav"]).topic_scores(),
    "corrav-mean": lambda past: CorrAv(past, FORMS["corrav-mean"]).topic_scores(),
}


def recency(counts: Floats) -> Floats:
    """Score each topic of lectures x topics by the number of the last lecture that has it, or 0."""
    return np.asarray(((counts > 0) * np.arange(1.0, len(counts) + 1)[:, None]).max(axis=0))


def frequency(counts: Floats) -> Floats:
    """Score each topic by its mentions in all lectures."""
    return np.asarray(counts.sum(axis=0))


def decayed(counts: Floats, half_life_lectures: float = 1) -> Floats:
    """Score each topic by the log of each lecture's count, halved for every half-life since."""
    return np.asarray(0.5 ** (np.arange(len(counts))[::-1] / half_life_lectures) @ np.log1p(counts))


@dataclass(frozen=True, slots=True)
class Upcoming:
    """A topic's phrase and score, the last lecture that has it (from 1), and its mentions so far."""

    topic: str
    score: float
    last_lecture: int
    mentions: int


def upcoming_topics(
    decks: Sequence[Deck], matrix: Matrix, after: int, *, method: str = DEFAULT, among: int = AMONG
) -> list[Upcoming]:
    """Return the `among` best topics that are written in the first `after` decks, the likeliest first.

    Later decks and the matrix's weights are never read. Scores rank; they are no probabilities. Raises
    UsageError for an unknown method or a lecture that the course does not have.
    """
    check_request(method, after, len(decks))
    past = occurrences_until(decks, matrix, after, among)
    if not past.topics:
        return []
    scores, counts = METHODS[method](past), past.counts()
    last, mentions = recency(counts), frequency(counts)
    return [
        Upcoming(past.topics[n].phrase, float(scores[n]), int(last[n]), int(mentions[n]))
        for n in np.argsort(-scores, kind="stable")
    ]


def upcoming_lda_topics(
    decks: Sequence[Deck], matrix: Matrix, after: int, options: CorrAvOptions, *, among: int = AMONG
) -> list[LdaTopic]:
    """Return CorrAv's LDA topics of the first `after` decks, and whether each continues."""
    check_request("corrav", after, len(decks))
    past = occurrences_until(decks, matrix, after, among)
    return CorrAv(past, options).lda_topics() if past.topics else []


def occurrences_until(decks: Sequence[Deck], matrix: Matrix, after: int, among: int) -> TopicOccurrences:
    """Find the first `after` decks' mentions of the `among` best topics that they have."""
    whole = find_occurrences(decks[:after], matrix.topics)
    kept = {int(old): new for new, old in enumerate(np.flatnonzero(whole.counts().any(axis=0))[:among])}
    lectures = tuple(
        tuple(tuple(tuple(kept[t] for t in line if t in kept) for line in lines) for lines in lecture)
        for lecture in whole.lectures
    )
    return TopicOccurrences(tuple(matrix.topics[old] for old in kept), lectures)


def check_request(method: str, after: int, lectures: int) -> None:
    """Raise UsageError unless the method is known and the course has that lecture."""
    if method not in METHODS:
        raise UsageError(f"--method: {method!r} is unknown. Choose from {', '.join(METHODS)}.")
    if not 1 <= after <= lectures:
        raise UsageError(f"--after is {after}, but the course has lectures 1 to {lectures}, one per deck.")
