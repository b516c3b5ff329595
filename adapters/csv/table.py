"""Parses the CSV tables that people hand us, as spreadsheets save them."""

import csv
import gzip
import re
import unicodedata
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from lector.adapters.csv.cells import identifier
from lector.scoring.errors import LectorError, UsageError

_SEPARATORS = ",;\t"
_MAX_TITLE_LINES = 50
_MAX_LINE_LENGTH = 1_000_000
_MAX_LINES_PER_ROW = 100

_FileLine = tuple[int, str]


@dataclass(frozen=True, slots=True)
class CsvRow:
    """A row's cells without surrounding space, under the names asked for; an absent column's are empty.

    A row that cannot be read has a `problem`, which quotes no cell, and only empty values.
    """

    line: int
    values: Mapping[str, str]
    text: str
    """The row as the file has it."""
    problem: str | None = None

    def __getitem__(self, column: str) -> str:
        return self.values[column]


@dataclass(frozen=True, slots=True)
class _Header:
    separator: str
    cells: list[str]
    positions: dict[str, int]
    blank: dict[str, str]
    least_cells: int


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    encoding: str = "utf-8",
    synonyms: Mapping[str, Sequence[str]] | None = None,
    ids: Sequence[str] = (),
) -> Iterator[CsvRow]:
    """Stream the rows below the first line that names every required column.

    Names match in any letter case, with or without spaces and underscores; `synonyms` gives a column
    further names. The columns in `ids` hold identifiers, which are fixed or refused where a spreadsheet has
    changed them. Raises UsageError for a wrong encoding, LectorError for a file that is no such table.
    """
    names = {column: [column, *(synonyms or {}).get(column, ())] for column in (*required, *optional)}
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise LectorError(f"{path} is a workbook. Save it as CSV UTF-8.")
    lines = _lines(path, encoding)
    header = _find_header(path, lines, required, names)
    for number, text, cells in _records(lines, header.separator, len(header.cells)):
        if cells is None:
            yield CsvRow(number, header.blank, text, "a quotation mark is not closed")
        elif cells != header.cells and "".join(cells).strip():
            yield _row(number, text, cells, header, ids)


def _lines(path: Path, encoding: str) -> Iterator[_FileLine]:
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


def _find_header(
    path: Path, lines: Iterator[_FileLine], required: Sequence[str], names: Mapping[str, list[str]]
) -> _Header:
    separators, missing = _SEPARATORS, list(required)
    for _, text in islice(lines, _MAX_TITLE_LINES):
        if stated := re.match(r'"?sep=(.)', text, re.IGNORECASE):
            separators = stated[1] + _SEPARATORS
        for separator in separators:
            cells = _split([text], separator) or []
            found = _positions(cells, names)
            absent = [column for column in required if column not in found]
            if absent:
                missing = min(missing, absent, key=len)
                continue
            if repeated := [column for column, places in found.items() if len(places) > 1]:
                raise LectorError(
                    f"{path} has more than one column {repeated[0]}. Remove or rename the others."
                )
            positions = {column: places[0] for column, places in found.items()}
            least_cells = max((positions[column] + 1 for column in required), default=0)
            return _Header(separator, cells, positions, dict.fromkeys(names, ""), least_cells)
    raise LectorError(
        f"{path} has no column {', '.join(missing)}. It needs a header row that names "
        f"{', '.join(required)}, separated by commas, semicolons or tabs."
    )


def _positions(cells: list[str], names: Mapping[str, list[str]]) -> dict[str, list[int]]:
    """Find each column, under the first of its names that the header has."""
    folded = [_fold(cell) for cell in cells]
    found: dict[str, list[int]] = {}
    for column, spellings in names.items():
        if name := next((name for name in map(_fold, spellings) if name in folded), None):
            found[column] = [index for index, cell in enumerate(folded) if cell == name]
    return found


def _fold(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name)).casefold()


def _records(
    lines: Iterator[_FileLine], separator: str, width: int
) -> Iterator[tuple[int, str, list[str] | None]]:
    """Split lines into rows. A quoted cell may span lines, but a stray quotation mark costs only its line."""
    ahead: list[_FileLine] = []
    while line := ahead.pop(0) if ahead else next(lines, None):
        number, text = line
        if '"' not in text:
            yield number, text, text.split(separator)
        elif (cells := _split([text], separator)) is not None:
            yield number, text, cells
        else:
            ahead.extend(islice(lines, _MAX_LINES_PER_ROW - len(ahead)))
            cells, taken = _spanning(text, ahead, separator)
            if cells is not None and len(cells) != width:
                cells, taken = None, 0
            yield number, "\n".join([text, *(more for _, more in ahead[:taken])]), cells
            del ahead[:taken]


def _split(texts: list[str], separator: str) -> list[str] | None:
    try:
        return next(csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True), [])
    except csv.Error:
        # Space after a closing quotation mark is harmless; a mark that is never closed is not.
        trimmed = [re.sub(f'" +(?={re.escape(separator)}|$)', '"', text) for text in texts]
        return _split(trimmed, separator) if trimmed != texts else None


def _spanning(text: str, ahead: list[_FileLine], separator: str) -> tuple[list[str] | None, int]:
    """Return the cells of a row that goes on in the lines ahead, and how many of those it takes."""
    texts = (f"{more}\n" for more in chain([text], (more for _, more in ahead)))
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num - 1
    except csv.Error:
        return None, 0


def _row(number: int, text: str, cells: list[str], header: _Header, ids: Sequence[str]) -> CsvRow:
    count, width = len(cells), len(header.cells)
    if count != width:
        if count < header.least_cells or "".join(cells[width:]).strip():
            return CsvRow(number, header.blank, text, f"the header has {width} cells, and this row {count}")
        cells += [""] * (width - count)
    values = header.blank.copy()
    for column, position in header.positions.items():
        values[column] = cells[position].strip()
    for column in ids:
        try:
            values[column] = identifier(values[column])
        except ValueError as error:
            return CsvRow(number, header.blank, text, f"{column} {error}")
    return CsvRow(number, values, text)
