"""The part of a page that a viewer shows, turned as the viewer turns it."""

import math

import pypdfium2 as pdfium


class Frame:
    """`aspect` is the width in page heights."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._left, self._bottom, self._right, self._top = page.get_bbox()
        self.rotation: int = page.get_rotation()
        self.height: float = page.get_height()
        self.aspect: float = page.get_width() / self.height

    def shows(self, x: float, y: float) -> bool:
        return bool(self._left - 5 <= x <= self._right and self._bottom - 5 <= y <= self._top + 5)

    def place(self, x: float, y: float, angle: int = 0) -> tuple[float, float]:
        """In page heights from the top left corner, with the page turned so that text at `angle` is level."""
        turn = math.radians(angle + self.rotation)
        cos, sin = math.cos(turn) / self.height, math.sin(turn) / self.height
        x, y = x - (self._left + self._right) / 2, y - (self._bottom + self._top) / 2
        return self.aspect / 2 + x * cos + y * sin, 0.5 + x * sin - y * cos
