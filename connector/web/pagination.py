"""Long lists are shown a part at a time."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


class PageSlice(Generic[_Item]):
    """Everything counts from 1. A number past either end gives the part at that end."""

    def __init__(self, items: Sequence[_Item], number: int, size: int) -> None:
        self.total = len(items)
        self.count = max(ceil(self.total / size), 1)
        self.number = min(max(number, 1), self.count)
        self.first, self.last = (self.number - 1) * size + 1, min(self.number * size, self.total)
        self._items = items[self.first - 1 : self.last]

    def __iter__(self) -> Iterator[_Item]:
        return iter(self._items)
