"""Reads a CSV file as numbered lines, and splits them into cells."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from lector.scoring.errors import LectorError, UsageError

_MAX_LINE_LENGTH = 1_000_000
_MAX_LINES_PER_ROW = 100

FileLine = tuple[int, str]


def file_lines(path: Path, encoding: str) -> Iterator[FileLine]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    number = 0
    try:
        with opener(path, "rt", encoding=encoding) as file:
            while text := file.readline(_MAX_LINE_LENGTH):
                number += 1
                if len(text) == _MAX_LINE_LENGTH:
                    raise LectorError(f"{path}: line {number} has over {_MAX_LINE_LENGTH:,} characters.")
                yield number, text.removeprefix("\ufeff").removesuffix("\n")
    except UnicodeError:
        raise UsageError(
            f"{path} is not {encoding} text. Save it as CSV UTF-8, or name its encoding with --encoding "
            "(in the settings: materials.encoding), such as cp932 for Shift_JIS, cp1252 or utf-16."
        ) from None
    except LookupError:
        raise UsageError(f"--encoding: {encoding!r} is unknown. Try utf-8, cp932 or cp1252.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise LectorError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def records(
    lines: Iterator[FileLine], separator: str, width: int
) -> Iterator[tuple[int, str, list[str] | None]]:
    """Split lines into rows. A quoted cell may span lines, but a stray quotation mark costs only its line."""
    ahead: list[FileLine] = []
    while line := ahead.pop(0) if ahead else next(lines, None):
        number, text = line
        if '"' not in text:
            yield number, text, text.split(separator)
        elif (cells := split_cells([text], separator)) is not None:
            yield number, text, cells
        else:
            ahead.extend(islice(lines, _MAX_LINES_PER_ROW - len(ahead)))
            cells, taken = _spanning(text, ahead, separator)
            if cells is not None and len(cells) != width:
                cells, taken = None, 0
            yield number, "\n".join([text, *(more for _, more in ahead[:taken])]), cells
            del ahead[:taken]


def split_cells(texts: list[str], separator: str) -> list[str] | None:
    try:
        return next(csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True), [])
    except csv.Error:
        # Space after a closing quotation mark is harmless; a mark that is never closed is not.
        trimmed = [re.sub(f'" +(?={re.escape(separator)}|$)', '"', text) for text in texts]
        return split_cells(trimmed, separator) if trimmed != texts else None


def _spanning(text: str, ahead: list[FileLine], separator: str) -> tuple[list[str] | None, int]:
    """Return the cells of a row that goes on in the lines ahead, and how many of those it takes."""
    texts = (f"{more}\n" for more in chain([text], (more for _, more in ahead)))
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num - 1
    except csv.Error:
        return None, 0
