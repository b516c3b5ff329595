"""The topics of lectures 1..N, ranked by how likely lecture N + 1 is to continue them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.errors import UsageError
from lector.scoring.matrix import Matrix
from lector.scoring.slides import Deck
from lector.scoring.upcoming import baselines
from lector.scoring.upcoming.corrav import FORMS, CorrAv, CorrAvOptions, LdaTopic
from lector.scoring.upcoming.occurrences import TopicOccurrences, find_occurrences

AMONG = 100
DEFAULT = "lasting"
METHODS: dict[str, Callable[[TopicOccurrences], Floats]] = {
    "lasting": lambda history: baselines.decayed(history.counts(), half_life_lectures=3),
    "decayed": lambda history: baselines.decayed(history.counts()),
    "recency": lambda history: baselines.recency(history.counts()),
    "frequency": lambda history: baselines.frequency(history.counts()),
    "corrav": lambda history: CorrAv(history, FORMS["corrav"]).topic_scores(),
    "corrav-mean": lambda history: CorrAv(history, FORMS["corrav-mean"]).topic_scores(),
}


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
    """The `among` best topics that are written in the first `after` decks, the likeliest first.

    Later decks and the matrix's weights are never read. Scores rank; they are no probabilities.
    Raises UsageError for an unknown method or a lecture that the course does not have.
    """
    check_request(method, after, len(decks))
    history = occurrences_until(decks, matrix, after, among)
    if not history.topics:
        return []
    scores, counts = METHODS[method](history), history.counts()
    last, mentions = baselines.recency(counts), baselines.frequency(counts)
    return [
        Upcoming(history.topics[n].phrase, float(scores[n]), int(last[n]), int(mentions[n]))
        for n in np.argsort(-scores, kind="stable")
    ]


def upcoming_lda_topics(
    decks: Sequence[Deck], matrix: Matrix, after: int, options: CorrAvOptions, *, among: int = AMONG
) -> list[LdaTopic]:
    """CorrAv's own answer: the LDA topics of the first `after` decks, and whether each continues."""
    check_request("corrav", after, len(decks))
    history = occurrences_until(decks, matrix, after, among)
    return CorrAv(history, options).themes() if history.topics else []


def occurrences_until(decks: Sequence[Deck], matrix: Matrix, after: int, among: int) -> TopicOccurrences:
    """The first `after` decks' mentions of the `among` best topics that they have."""
    whole = find_occurrences(decks[:after], matrix.topics)
    kept = {int(old): new for new, old in enumerate(np.flatnonzero(whole.counts().any(axis=0))[:among])}
    lectures = tuple(
        tuple(tuple(tuple(kept[t] for t in line if t in kept) for line in lines) for lines in lecture)
        for lecture in whole.lectures
    )
    return TopicOccurrences(tuple(matrix.topics[old] for old in kept), lectures)


def check_request(method: str, after: int, lectures: int) -> None:
    """Raises UsageError unless the method is known and the course has that lecture."""
    if method not in METHODS:
        raise UsageError(f"--method: {method!r} is unknown. Choose from {', '.join(METHODS)}.")
    if not 1 <= after <= lectures:
        raise UsageError(f"--after is {after}, but the course has lectures 1 to {lectures}, one per deck.")
