"""A paragraph and its place on the page."""

from dataclasses import dataclass

PRINT = 0.02
"""Type under this share of the page's height is a printed handout's: 16 pt on A4."""


@dataclass(frozen=True, slots=True)
class Box:
    """A cleaned paragraph. `left` and `right` are shares of the page's width; other measures, of its height.

    `size` is the font's. `declared_title` means that the file itself calls this the title.
    """

    text: str
    left: float
    right: float
    top: float
    bottom: float
    size: float
    bulleted: bool = False
    upright: bool = True
    declared_title: bool = False

    @property
    def letters(self) -> int:
        return sum(map(str.isalpha, self.text))


PageBoxes = list[Box]


def usual_size(boxes: PageBoxes) -> float:
    """Return the size of the median letter; 0 if there is none."""
    remaining = sum(box.letters for box in boxes) / 2
    for box in sorted(boxes, key=lambda box: box.size):
        remaining -= box.letters
        if remaining < 0:
            return box.size
    return 0
