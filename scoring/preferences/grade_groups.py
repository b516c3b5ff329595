"""Puts letters and scores into the ordered groups that are compared."""

from dataclasses import dataclass

# Each scale runs from the best grade to the worst; one file uses one of them.
_LETTERS = (
    *("S", "A", "B", "C", "D", "E", "P", "PASS", "PASSED", "FX", "F", "FAIL", "FAILED"),
    *("秀", "優", "良", "可", "合", "合格", "不可", "否", "不合格"),
)
FAILING = ("F", "FX", "FAIL", "FAILED", "不可", "否", "不合格")
_BANDS = "DCBA"


@dataclass(frozen=True, slots=True)
class Grading:
    """A grading scheme. Scores from `pass_mark` to `out_of` form four equal bands, D to A; lower is F."""

    pass_mark: float = 60
    out_of: float = 100
    failing: tuple[str, ...] = FAILING

    def group(self, letter: str | None, score: float | None) -> str | None:
        """Return a grade's group: A+, A- and AA are A. A letter that is no grade, such as W, gives None."""
        if letter:
            letter = letter if letter in self.failing else letter.rstrip("+-*").replace("AA", "A")
            return letter if letter in (*_LETTERS, *self.failing) else None
        if score is None:
            return None
        if score < self.pass_mark:
            return "F"
        band = len(_BANDS) * (score - self.pass_mark) / (self.out_of - self.pass_mark)
        return _BANDS[min(int(band + 1e-9), len(_BANDS) - 1)]

    def fails(self, group: str) -> bool:
        return group in (*self.failing, *FAILING)

    def rank(self, group: str) -> tuple[bool, int, str]:
        return self.fails(group), _LETTERS.index(group) if group in _LETTERS else len(_LETTERS), group
