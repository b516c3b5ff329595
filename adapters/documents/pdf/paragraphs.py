"""Groups lines into paragraphs, by deciding which line ends are only wraps."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

from lector.adapters.documents.layout.boxes import HEAD, Box, PageBoxes
from lector.adapters.documents.normalize import (
    JAPANESE,
    clean,
    has_bullet,
    is_finished,
    is_unfinished,
    join_hyphenated,
    join_lines,
    splits_word,
)
from lector.adapters.documents.pdf.lines import Line

_RIGHT_MARGIN = 0.86
_PROSE_EMS = 30
_DISPLAY = 0.045  # Authors shrink one line of a title to make it fit.
_MOST_ON_SECTION_PAGE = 12
_FIRST_WORD = re.compile(rf"[{JAPANESE}]|\S+")
# Most Japanese line ends are real, and joining two nouns there would make a term of them.
_FALSE_COMPOUND = re.compile("[一-鿿][一-鿿ァ-ヺ0-9]|[ァ-ー][一-鿿0-9]")
_HYPHENATED = re.compile(r"[^\W\d_][-‐\u00ad]\s*$")


def paragraphs(lines: list[Line], page_width: float) -> PageBoxes:
    """Return the paragraphs in the order of drawing, which keeps columns and cells apart."""
    stacks = list(_stacks(lines))
    heading = _heading(stacks)
    groups = [
        group for stack in stacks for group in ([stack] if stack is heading else _split(stack, page_width))
    ]
    return [box for group in groups if (box := _box(group, page_width)).text]


def _stacks(lines: list[Line]) -> Iterator[list[Line]]:
    """Yield runs of lines in one size, each close under the one before and aligned with it."""
    stack: list[Line] = []
    for line in lines:
        if stack and not _is_under(stack[-1], line):
            yield stack
            stack = []
        stack.append(line)
    if stack:
        yield stack


def _is_under(above: Line, line: Line) -> bool:
    em = above.size
    pitch = 1.75 if re.search(f"[{JAPANESE}]", above.text) else 1.45
    aligned = (
        above.left - 2.5 * em < line.left < above.indent + 1.5 * em
        or abs(above.left + above.right - line.left - line.right) < em
        or abs(above.right - line.right) < em / 2
    )
    alike = line.angle == above.angle and abs(line.size - em) < (0.12 if em > _DISPLAY else 0.07) * em
    return (
        aligned
        and alike
        and _is_heading(above) == _is_heading(line)
        and 0.7 * em < line.baseline - above.baseline < pitch * em
    )


def _is_heading(line: Line) -> bool:
    return bool(line.tag and line.tag.heading)


def _heading(stacks: list[list[Line]]) -> list[Line] | None:
    """Find the few lines larger than all others: they are one title, wherever the author broke it."""
    worded = [stack for stack in stacks if any(map(str.isalpha, clean(stack[0].text)))]
    largest, *others = sorted(worded, key=lambda stack: -stack[0].size) or [[]]
    alone = all(stack[0].size < 0.95 * largest[0].size for stack in others)
    if not largest or not alone or len(largest) > 6 or any(line.is_item for line in largest[1:]):
        return None
    is_prose = any(line.text.rstrip().endswith((".", "?", "。", "？")) for line in largest[:-1])
    placed = largest[0].baseline < HEAD or len(worded) <= _MOST_ON_SECTION_PAGE
    return largest if placed and not is_prose else None


def _split(stack: list[Line], page_width: float) -> list[list[Line]]:
    edge = max(line.right for line in stack)
    widest = max(line.right - line.left for line in stack)
    groups = [[stack[0]]]
    for above, line in pairwise(stack):
        room = min(edge - above.right, widest - (above.right - above.left))
        forced = _first_word_width(line) + line.size > room and not is_finished(above.text)
        if line.is_item or (above.code and line.code):
            wrapped = False
        elif above.tag and line.tag:
            wrapped = (
                _runs_on([above], line) if above.tag != line.tag else forced or _runs_on(groups[-1], line)
            )
        else:
            wrapped = _runs_on(groups[-1], line) or (forced and _looks_wrapped(above, line, page_width))
        if wrapped:
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _first_word_width(line: Line) -> float:
    word = _FIRST_WORD.search(line.text)
    return (line.right - line.left) * len(word[0] if word else "") / len(line.text)


def _runs_on(group: list[Line], line: Line) -> bool:
    """Return whether wording or a hanging indent continues the line above, however short that is."""
    above = group[-1].text
    hangs = group[0].is_item and abs(line.left - group[0].indent) < 0.3 * line.size
    hangs = hangs and group[-1].tag == line.tag and not is_finished(above) and not line.text[0].isupper()
    return hangs or bool(_HYPHENATED.search(above)) or is_unfinished(above, line.text)


def _looks_wrapped(above: Line, line: Line, page_width: float) -> bool:
    """Return whether a full line was wrapped. Being full is not enough: so is a list's longest item."""
    ems = (above.right - above.left) / above.size
    if ems > 8 and splits_word(above.text, line.text):
        return True
    if ems > (12 if above.vertical else _PROSE_EMS) or (
        above.right > _RIGHT_MARGIN * page_width and ems > 12
    ):
        return not _FALSE_COMPOUND.fullmatch(above.text.rstrip()[-1] + line.text[0])
    if re.match(f"[{JAPANESE}]", line.text):
        return (
            bool(re.fullmatch("[ァ-ー]{2}", above.text.rstrip()[-1] + line.text[0])) and len(above.text) > 12
        )
    centred = (
        abs(above.left + above.right - line.left - line.right) < line.size < 4 * abs(above.left - line.left)
    )
    hangs = above.is_item and line.left > above.left + line.size / 3
    # Office keeps the space at which it wrapped.
    return line.text[0].islower() or above.text.endswith(" ") or centred or hangs


def _join(first: str, second: str) -> str:
    if _HYPHENATED.search(first):
        return join_hyphenated(first.rstrip()[:-1], second)
    return join_lines(first, second)


def _box(group: list[Line], page_width: float) -> Box:
    first = group[0]
    return Box(
        text=clean(reduce(_join, (line.text for line in group))),
        left=min(line.left for line in group) / page_width,
        right=max(line.right for line in group) / page_width,
        top=first.baseline - 0.8 * first.size,
        bottom=group[-1].baseline + 0.2 * first.size,
        size=first.size,
        bulleted=has_bullet(first.text),
        upright=first.angle == 0 or first.vertical,
        declared_title=_is_heading(first),
        colour=first.colour,
    )
