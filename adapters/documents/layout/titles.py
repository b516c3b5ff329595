"""A page's title, by size and position."""

from lector.adapters.documents.layout.boxes import Box, Page, usual_size

HEAD = 0.22
"""A title in the usual place starts above this share of the page."""

_LONGEST = 140
_SMALLEST = 0.028  # 15 pt on a PowerPoint slide, 8 pt in Beamer.
_STANDS_OUT = 1.08
_DWARFS = 1.7


def find_title(page: Page) -> Box | None:
    """The large text at the head of the page; else text that stands out elsewhere, as on a section page."""
    if declared := next((box for box in page if box.declared_title), None):
        return declared
    candidates = [box for box in page if _may_be_title(box)]
    if not candidates:
        return None
    largest = max(candidates, key=lambda box: (round(box.size, 3), -box.top))
    head = _heading([box for box in candidates if box.top < HEAD])
    if head and _stands_out(head, page) and head.size * _DWARFS > largest.size:
        return head
    if _stands_out(largest, page) and not (head and head.size * 1.25 > largest.size):
        return largest
    return head if head and _is_set_apart(head, page) else None


def _may_be_title(box: Box) -> bool:
    return box.upright and not box.bulleted and 2 <= box.letters <= _LONGEST


def _heading(boxes: Page) -> Box | None:
    """The highest of those that are about as large as any."""
    size = max((box.size for box in boxes), default=0)
    return min((box for box in boxes if box.size >= 0.85 * size), key=lambda box: box.top, default=None)


def _stands_out(box: Box, page: Page) -> bool:
    usual = usual_size([other for other in page if other is not box])
    return box.size >= usual * (_STANDS_OUT if box.size >= _SMALLEST else 1.3)


def _is_set_apart(box: Box, page: Page) -> bool:
    """Whether a heading in the body's own size stands above everything but fine print."""
    rivals = [other for other in page if other is not box and other.letters and other.size >= _SMALLEST]
    first = all(other.top >= box.bottom - box.size / 2 for other in rivals)
    return first and box.size >= _SMALLEST and not box.text.endswith("。")
