"""Finds a course's distinct slides, and its agendas, sections and title slides."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from lector.scoring.topics.candidates import span_key
from lector.scoring.topics.corpus import Corpus
from lector.scoring.topics.methods.lector.stopwords import AGENDA
from lector.scoring.topics.tokens import Passage

_NEAR_COPY = 0.9
_COVER_WORDS = 60
_DIVIDER_WORDS = 6


@dataclass(frozen=True, slots=True)
class Outline:
    """A course's structure. `corpus` has each distinct slide once; a page shows `slide_of[page]`.

    `section_of[slide]` is the slide that opens its section. `covers` are the decks' title slides.
    """

    corpus: Corpus
    slide_of: Sequence[int]
    agendas: frozenset[int]
    section_of: Sequence[int | None]
    covers: frozenset[int]


def read_outline(corpus: Corpus) -> Outline:
    shown = [page for deck in corpus.decks for page in _fullest_copies(corpus.passages, deck)]
    kept = list(dict.fromkeys(shown))
    number = {page: slide for slide, page in enumerate(kept)}
    slide_of = [number[page] for page in shown]
    sizes = (len({slide_of[page] for page in deck}) for deck in corpus.decks)
    folded = replace(
        corpus,
        passages=[corpus.passages[page] for page in kept],
        occurrences=[corpus.occurrences[page] for page in kept],
        decks=[range(*pair) for pair in pairwise(accumulate(sizes, initial=0))],
    )
    agendas = _agendas(folded.passages, slide_of)
    openers = {after for slide, after in pairwise(slide_of) if slide in agendas and after not in agendas}
    openers |= {slide for slide, passage in enumerate(folded.passages) if _is_divider(passage)}
    sections = [opener for deck in folded.decks for opener in _sections(deck, openers)]
    covers = frozenset(deck[0] for deck in folded.decks if deck and _is_cover(folded.passages[deck[0]]))
    return Outline(folded, slide_of, agendas, sections, covers)


def _fullest_copies(passages: Sequence[Passage], deck: range) -> list[int]:
    """Map each page to the fullest of the overlays around it, or to an earlier page with the same words."""
    bags = {page: Counter(word.key for word in passages[page].words if word.key) for page in deck}
    runs: list[list[int]] = []
    fullest: list[int] = []
    for page in deck:
        if (
            runs
            and _title(passages[page]) == _title(passages[page - 1])
            and _near(bags[page], bags[fullest[-1]])
        ):
            runs[-1].append(page)
            fullest[-1] = max(fullest[-1], page, key=lambda page: bags[page].total())
        else:
            runs.append([page])
            fullest.append(page)
    first: dict[object, int] = {}
    # Pages of a few words look alike by chance, and each has its own place in the deck.
    names = [tuple(bags[page].items()) if bags[page].total() > _DIVIDER_WORDS else page for page in fullest]
    return [first.setdefault(n, page) for run, page, n in zip(runs, fullest, names, strict=True) for _ in run]


def _near(one: Counter[str], other: Counter[str]) -> bool:
    smaller = min(one.total(), other.total())
    return smaller > 0 and (one & other).total() >= _NEAR_COPY * smaller


def _title(passage: Passage) -> str:
    return span_key(passage, (0, passage.title_length))


def _agendas(passages: Sequence[Passage], slide_of: Sequence[int]) -> frozenset[int]:
    """Find slides titled as an agenda, and slides that the deck returns to twice or more."""
    visits = Counter(slide for before, slide in pairwise([-1, *slide_of]) if slide != before)
    return frozenset(s for s, passage in enumerate(passages) if visits[s] > 2 or _title(passage) in AGENDA)


def _is_divider(passage: Passage) -> bool:
    return passage.title_length > 0 and len(passage.words) - passage.title_length <= 1


def _sections(deck: range, openers: set[int]) -> Iterator[int | None]:
    opener = None
    for slide in deck:
        opener = slide if slide in openers else opener
        yield opener


def _is_cover(passage: Passage) -> bool:
    return sum(bool(word.key) for word in passage.words) <= _COVER_WORDS
