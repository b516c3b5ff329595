"""Finds a course's distinct slides, and its agendas, examples and title slides."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from lector.scoring.topics.candidates import span_key
from lector.scoring.topics.corpus import Corpus
from lector.scoring.topics.stopwords import AGENDA, EXAMPLE, HOUSEKEEPING
from lector.scoring.topics.tokens import Passage, PosTag, Word

_NEAR_COPY = 0.9
_COVER_WORDS = 60
_FEW_WORDS = 6
_FORMS: tuple[Callable[[Word], str], ...] = (lambda word: word.key, lambda word: word.lemma or word.key)


@dataclass(frozen=True, slots=True)
class Outline:
    """A course's structure. `corpus` has each distinct slide once; a page shows `slide_of[page]`.

    `covers` are the decks' title slides, and `examples` are titled as an example or an exercise.
    `housekeeping` slides are about the course: a list of references, or a notice that most decks repeat.
    """

    corpus: Corpus
    slide_of: Sequence[int]
    agendas: frozenset[int]
    examples: frozenset[int]
    covers: frozenset[int]
    housekeeping: frozenset[int]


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
    examples = frozenset(slide for slide, passage in enumerate(folded.passages) if _is_example(passage))
    covers = frozenset(deck[0] for deck in folded.decks if deck and _is_cover(folded.passages[deck[0]]))
    return Outline(folded, slide_of, agendas, examples, covers, _housekeeping(folded) - covers)


def _fullest_copies(passages: Sequence[Passage], deck: range) -> list[int]:
    """Map each page to the fullest of the overlays around it, or to an earlier page with the same words."""
    bags = {page: Counter(filter(None, passages[page].keys)) for page in deck}
    runs: list[list[int]] = []
    fullest: list[int] = []
    for page in deck:
        if (
            runs
            and _title(passages[page]) == _title(passages[page - 1])
            and _near(bags[page], bags[fullest[-1]])
        ):
            runs[-1].append(page)
            fullest[-1] = max(fullest[-1], page, key=lambda page: passages[page].length)
        else:
            runs.append([page])
            fullest.append(page)
    first: dict[object, int] = {}
    # Pages of a few words look alike by chance, and each has its own place in the deck.
    names = [tuple(bags[page].items()) if passages[page].length > _FEW_WORDS else page for page in fullest]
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


def _housekeeping(corpus: Corpus) -> frozenset[int]:
    sign = PosTag.SIGN
    words = [frozenset([word.key for word in p.words if word.tag < sign]) for p in corpus.passages]
    decks = Counter(bag for deck in corpus.decks for bag in {words[slide] for slide in deck})
    most = max(2, len(corpus.decks) / 2)
    return frozenset(
        slide
        for slide, (passage, bag) in enumerate(zip(corpus.passages, words, strict=True))
        if (decks[bag] > most and len(bag) > _FEW_WORDS) or _is_about_the_course(passage)
    )


def _is_about_the_course(passage: Passage) -> bool:
    """Check the title's first part, less its function words and numbers: "For next week: trees"."""
    keys: list[Word] = []
    for word in passage.words[: passage.title_length]:
        if keys and passage.text[word.start : word.end] in ":|–—-":
            break
        if word.tag < PosTag.SIGN:
            keys.append(word)
    lead = len(keys) > 1 and keys[0].tag == PosTag.OTHER
    forms = ("".join(pick(word) for word in keys[skip:]) for skip in range(1 + lead) for pick in _FORMS)
    return not HOUSEKEEPING.isdisjoint(forms)


def _is_example(passage: Passage) -> bool:
    """Check for a title such as "Example: a thermostat", whose subject is not what the slide teaches."""
    title = passage.words[: passage.title_length]
    label = next((place for place, word in enumerate(title) if word.tag >= PosTag.SIGN), len(title))
    return label > 0 and title[label - 1].key in EXAMPLE and (label == 1 or label < len(title))


def _is_cover(passage: Passage) -> bool:
    return passage.length <= _COVER_WORDS
