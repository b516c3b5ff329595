"""Groups a deck's pages into frames, and compares the frames by their words."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from lector.scoring.arrays import Floats
from lector.scoring.slides import Slide
from lector.scoring.units.titles import label_of, role_of

IN_BODY = 0.5
"""What a term in a slide's body counts, against 1 in its title."""
_NEAR_COPY = 0.9
_END_FRAMES = 5
# The start of a word, which stands for its stem; and in scripts written without spaces, a pair of characters.
_TERM = re.compile(r"(?=([ァ-ヿ㐀-鿿]{2}))|(?<![^\W\dぁ-ヿ㐀-鿿])([^\W\d_ぁ-ヿ㐀-鿿]{2,6})")


@lru_cache(maxsize=1 << 13)
def terms_of(text: str) -> frozenset[str]:
    return frozenset(pair or word.removesuffix("s") for pair, word in _TERM.findall(text.casefold()))


@dataclass(frozen=True)
class Frames:
    """A deck's frames. A frame is a slide with its overlays, and with any blank pages that follow it.

    `pages` holds each frame's first page, and `slides` its fullest slide.
    """

    pages: tuple[int, ...]
    slides: tuple[Slide, ...]
    page_count: int

    def __len__(self) -> int:
        return len(self.pages)

    def before(self, page: int) -> int:
        """Count the frames that start before a page."""
        return bisect_left(self.pages, page)

    def at(self, page: int) -> int:
        """Return the frame that holds a page."""
        return self.before(page + 1) - 1

    def is_end_matter(self, frame: int) -> bool:
        """Check for an appendix, or for the summary or references that close the deck rather than a part."""
        heading = self.slides[frame].heading
        closes = frame >= len(self) - _END_FRAMES and role_of(heading) in ("closing", "references")
        return closes or label_of(heading)[0] == "appendix"

    def vectors(self, texts: Sequence[str]) -> csr_array:
        """Return a row of length 1 for each text, in which the terms that few frames have weigh most."""
        column, rarity = self._terms
        found = [sorted(column[term] for term in terms_of(text) if term in column) for text in texts]
        lengths = [len(one) for one in found]
        rows, columns = np.repeat(np.arange(len(texts)), lengths), np.fromiter(chain(*found), np.int64)
        values = rarity[columns] / np.sqrt(np.bincount(rows, rarity[columns] ** 2, len(texts)))[rows]
        return csr_array((values, columns, np.cumsum([0, *lengths])), shape=(len(texts), len(column) + 1))

    def shown(self, names: Sequence[str]) -> Floats:
        """Return how much of each name each frame shows: 1 for all of it in the title."""
        return np.asarray((self.vectors(names).power(2) @ self._presence).toarray())

    @cached_property
    def titles(self) -> csr_array:
        return self.vectors([slide.heading for slide in self.slides])

    @cached_property
    def texts(self) -> csr_array:
        return csr_array(self.titles + self.vectors([slide.body for slide in self.slides]))

    @cached_property
    def _presence(self) -> csr_array:
        return csr_array((IN_BODY * self.texts.sign() + (1 - IN_BODY) * self.titles.sign()).T)

    @cached_property
    def _terms(self) -> tuple[dict[str, int], Floats]:
        """Each term's column, and the inverse frequencies of the columns over the frames."""
        counts = Counter(chain(*(terms_of(slide.title) | terms_of(slide.body) for slide in self.slides)))
        terms = sorted(counts)
        rarity = np.log((1 + len(self)) / np.array([counts[term] for term in terms]))
        return {term: column for column, term in enumerate(terms)}, rarity


def frames_of(slides: Sequence[Slide]) -> Frames:
    pages: list[int] = []
    fullest: list[Slide] = []
    for page, slide in enumerate(slides, 1):
        if pages and not (slide.title or slide.body):
            continue
        if pages and _is_overlay(slide, fullest[-1]):
            fullest[-1] = max(fullest[-1], slide, key=lambda one: len(one.body))
        else:
            pages.append(page)
            fullest.append(slide)
    return Frames(tuple(pages), tuple(fullest), len(slides))


def _is_overlay(slide: Slide, other: Slide) -> bool:
    if slide.title != other.title:
        return False
    one, two = terms_of(slide.body), terms_of(other.body)
    return len(one & two) >= _NEAR_COPY * min(len(one), len(two))
