"""Matches the slides of a new deck revision to those of the old one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from lector.scoring.arrays import Floats
from lector.scoring.slides import Slide

# The cosine from which two slides count as one: anywhere, and in the same place between matched slides.
_MOVED = 0.5
_IN_PLACE = 0.25
# Words, and in scripts written without spaces each pair of characters.
_TERM = re.compile(r"(?=([ぁ-ヿ㐀-鿿]{2}))|([ぁ-ヿ㐀-鿿]|[^\Wぁ-ヿ㐀-鿿]+)")


def match_slides(old: Sequence[Slide], new: Sequence[Slide]) -> list[int | None]:
    """Return each new slide's index among the old slides, or None. No index is given twice.

    Content decides, and order decides among slides that read alike (blanks, agendas, overlays).
    """
    if not old or not new:
        return [None] * len(new)
    likeness = _likeness(old, new)
    # A pair that is beaten by another of its row or column waits, lest a moved slide lose its twin.
    best = (likeness >= likeness.max(axis=0)) & (likeness >= likeness.max(axis=1, keepdims=True))
    matches = dict(_in_order(np.where(best & (likeness >= _MOVED), likeness, 0)))
    in_order = sorted(matches.items())
    has_text = np.array([bool(slide.title or slide.body) for slide in new])
    _add_moved(matches, likeness * has_text[:, None])
    _add_in_place(matches, in_order, likeness)
    return [matches.get(row) for row in range(len(new))]


def _terms(slide: Slide) -> Counter[str]:
    """Count a slide's words. The title counts twice: a teacher who rewrites a slide tends to keep it."""
    text = unicodedata.normalize("NFKC", f"{slide.title}\n{slide.title}\n{slide.body}").casefold()
    return Counter(pair or word for pair, word in _TERM.findall(text)) or Counter([""])


def _likeness(old: Sequence[Slide], new: Sequence[Slide]) -> Floats:
    """Compare new by old slides: the cosine of TF-IDF vectors, and a little over 1 for equal slides."""
    columns: dict[str, int] = {}
    cells = [
        (row, columns.setdefault(term, len(columns)), count)
        for row, slide in enumerate([*new, *old])
        for term, count in _terms(slide).items()
    ]
    rows, terms, counts = np.array(cells).T
    weights = np.sqrt(counts) * np.log(2 + (len(old) + len(new)) / np.bincount(terms))[terms]
    vectors = csr_array((weights / np.sqrt(np.bincount(rows, weights**2))[rows], (rows, terms)))
    cosines = (vectors[: len(new)] @ vectors[len(new) :].T).toarray()
    numbers = {slide: number for number, slide in enumerate([*new, *old])}
    equal = np.equal.outer([numbers[slide] for slide in new], [numbers[slide] for slide in old])
    return np.where(equal, 1.125, cosines.round(6))


def _in_order(scores: Floats) -> list[tuple[int, int]]:
    """Return the best-scoring (row, column) pairs that keep both orders (Needleman and Wunsch, 1970)."""
    row, column = scores.shape
    totals = np.zeros((row + 1, column + 1))
    for at, gains in enumerate(scores):
        totals[at + 1, 1:] = np.maximum.accumulate(np.maximum(totals[at, 1:], totals[at, :-1] + gains))
    pairs = []
    while row and column:
        if totals[row, column] == totals[row - 1, column]:
            row -= 1
        elif totals[row, column] == totals[row, column - 1]:
            column -= 1
        else:
            row, column = row - 1, column - 1
            pairs.append((row, column))
    return pairs


def _add_moved(matches: dict[int, int], likeness: Floats) -> None:
    """Match what is left wherever it stands, the most alike first."""
    free = likeness >= _MOVED
    free[list(matches)] = free[:, list(matches.values())] = False
    rows, columns = np.nonzero(free)
    taken: set[int] = set()
    for at in np.argsort(-likeness[rows, columns], kind="stable"):
        row, column = int(rows[at]), int(columns[at])
        if row not in matches and column not in taken:
            matches[row] = column
            taken.add(column)


def _add_in_place(matches: dict[int, int], in_order: list[tuple[int, int]], likeness: Floats) -> None:
    """Match rewritten slides that stand between the same neighbours as before."""
    taken = set(matches.values())
    height, width = likeness.shape
    for (top, left), (bottom, right) in zip([(-1, -1), *in_order], [*in_order, (height, width)], strict=True):
        rows = [row for row in range(top + 1, bottom) if row not in matches]
        columns = [column for column in range(left + 1, right) if column not in taken]
        if rows and columns:
            gap = likeness[np.ix_(rows, columns)]
            pairs = _in_order(np.where(gap >= _IN_PLACE, gap, 0))
            matches.update((rows[row], columns[column]) for row, column in pairs)
