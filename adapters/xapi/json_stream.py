"""Cuts JSON text into records without parsing them, so that size is bounded and a fault stays local."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

_ESCAPE = re.compile(rb"\\.")
# A line's end also ends a string, so that a lost quotation mark does not turn the rest inside out.
_TO_NEXT_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"[^"\n]*+["\n])*+(.?)')
_LIST_KEY = re.compile(rb'"statements"\s*:\s*\Z')
_STEP = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_NO_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_BETWEEN = b", \t\r\n"


def nests_deeper(text: bytes, limit: int) -> bool:
    # Few texts have that many brackets at all. Counting by removal takes half as long as bytes.count.
    if len(text) - len(text.replace(b"{", b"").replace(b"[", b"")) <= limit:
        return False
    marks = _ESCAPE.sub(b"", text).translate(None, _NO_STRUCTURE)
    brackets = b"".join(marks.split(b'"')[::2])
    return any(map(limit.__lt__, accumulate(map(_STEP.__getitem__, brackets))))


def split(chunks: Iterable[bytes], max_bytes: int, first_line: int = 1) -> Iterator[tuple[int, bytes]]:
    """Yield each top-level object, and each item of a top-level array or "statements" list, with its line.

    Stray text is a record too. A record longer than `max_bytes` is cut off one byte past that.
    """
    text = _PendingText(max_bytes, first_line)
    depth = floor = 0  # Records lie at the depth `floor`: 1 in an array, 2 in a "statements" list.
    after_list = False
    for before, bracket in _brackets(chunks):
        text.add(before)
        if bracket == b"[" and floor == 0 and (depth == 0 or (depth == 1 and text.names_the_list())):
            yield from text.take(keep=depth == 0)
            floor = depth = depth + 1
        elif bracket in (b"[", b"{"):
            if depth == floor:
                yield from text.take()
            text.add(bracket)
            depth += 1
        elif bracket and depth == floor > 0:
            yield from text.take()
            after_list, depth, floor = floor == 2, depth - 1, 0
        elif bracket:
            text.add(bracket)
            depth = max(depth - 1, 0)
            if depth == floor:
                yield from text.take(keep=not after_list)
                after_list = False
    yield from text.take(keep=not after_list)


def _brackets(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Yield each bracket outside strings, with the text before it; a chunk's remainder has no bracket."""
    unfinished = b""  # Puts the scan back into the string, and the escape, that the last chunk ended in.
    for chunk in chunks:
        text, start = unfinished + chunk, len(unfinished)
        masked = _ESCAPE.sub(b"__", text)
        for found in _TO_NEXT_BRACKET.finditer(masked):
            if (mark := found[1]) in (b"", b'"'):
                unfinished = b'"\\' if mark and masked.endswith(b"\\") else mark
                yield text[start:], b""
                break
            yield text[start : found.start(1)], mark
            start = found.end()


class _PendingText:
    """The text since the last record, of which no more is kept than a record may hold."""

    def __init__(self, max_bytes: int, line: int) -> None:
        self._room = max_bytes + 1
        self._text = bytearray()
        self._line = self._first_line = line

    def add(self, more: bytes) -> None:
        self._line += more.count(b"\n")
        if not self._text:
            more = more.lstrip(_BETWEEN)
            self._first_line = self._line - more.count(b"\n")
        self._text += more[: self._room - len(self._text)]

    def names_the_list(self) -> bool:
        return bool(_LIST_KEY.search(self._text[-256:]))

    def take(self, *, keep: bool = True) -> list[tuple[int, bytes]]:
        record = bytes(self._text if len(self._text) == self._room else self._text.rstrip(_BETWEEN))
        self._text.clear()
        return [(self._first_line, record)] if keep and record else []
