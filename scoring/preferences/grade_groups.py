"""Puts letters and scores into the ordered groups that are compared."""

import re
import unicodedata
from dataclasses import dataclass

# Each scale runs from the best grade to the worst; one file uses one of them.
_LETTERS = (
    *("S", "A", "B", "C", "D", "E", "DISTINCTION", "MERIT", "P", "PASS", "PASSED"),
    *("FX", "F", "FAIL", "FAILED", "WITHDRAWN"),
    *("秀", "優", "良", "可", "合", "合格", "不可", "否", "不合格"),
)
_FAILING = ("F", "FX", "FAIL", "FAILED", "WITHDRAWN", "不可", "否", "不合格")
_BANDS = "DCBA"


def grade_name(text: str) -> str:
    """Return the one spelling of a grade: `ａ −` is `A-`, and `1.0` is `1`."""
    name = " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").upper().split())
    if re.fullmatch(r"\d{1,6}\.\d+", name):
        return name.rstrip("0").rstrip(".")
    return re.sub(r" (?=[-+*])", "", name)


@dataclass(frozen=True, slots=True)
class Grading:
    """A grading scheme. Scores from `pass_mark` to `best` form four equal bands, D to A, and the rest are F.

    `best` lies below `pass_mark` where a lower score is better. `order` is a site's own grades, best first.
    """

    pass_mark: float = 60
    best: float = 100
    failing: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    direction_stated: bool = True

    def group(self, letter: str | None, score: float | None) -> str | None:
        """Return a grade's group: A+, A- and AA are A. A letter that is no grade, such as W, gives None."""
        if self.order and not letter and score is not None:
            letter = grade_name(str(float(score)))
        if letter:
            spellings = (letter, letter.rstrip("+-*").replace("AA", "A"))
            return next((one for one in spellings if one in self._known), None)
        if score is None:
            return None
        if (share := self.share(score)) < 0:
            return "F"
        return _BANDS[min(int(len(_BANDS) * share + 1e-9), len(_BANDS) - 1)]

    def share(self, score: float) -> float:
        """Return how far a score is from the pass mark, which is 0, to the best, which is 1."""
        return (score - self.pass_mark) / (self.best - self.pass_mark)

    def fails(self, group: str) -> bool:
        """Check whether a group fails. In a site's own order, so do all that follow a failing grade."""
        if not self.order:
            return group in (*self.failing, *_FAILING)
        return not set(self.failing or _FAILING).isdisjoint(self._known[: self._known.index(group) + 1])

    def rank(self, group: str) -> tuple[bool, int]:
        return self.fails(group), self._known.index(group)

    @property
    def _known(self) -> tuple[str, ...]:
        return (*(self.order or _LETTERS), *self.failing)
