"""Parses the tables that people hand us, as spreadsheets save them: CSV or .xlsx."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

from lector.adapters.csv.cells import identifier
from lector.adapters.csv.date_order import DateOrder, date_order, needs_order, year_first
from lector.adapters.csv.lines import FileLine, file_lines, records, split_cells
from lector.scoring.errors import LectorError

WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
_SEPARATORS = ",;\t:"
_MAX_TITLE_LINES = 50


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
    dates: Sequence[str] = (),
) -> Iterator[CsvRow]:
    """Stream the rows below the first line that names every required column.

    Names match in any letter case, with or without spaces and underscores; `synonyms` gives a column
    further names. The columns in `ids` hold identifiers, which are fixed or refused where a spreadsheet has
    changed them. In the columns in `dates`, 4/8/2024 becomes 2024-4-8 or 2024-8-4 if any other date tells
    which. Raises UsageError for a wrong encoding, LectorError for a file that is no such table.
    """
    names = {column: [column, *(synonyms or {}).get(column, ())] for column in (*required, *optional)}
    read = partial(_rows, path, encoding, required, names, ids)
    order = cache(partial(_date_order, path, read, dates))
    for row in read():
        if (unsettled := [column for column in dates if needs_order(row[column])]) and (first := order()):
            yield replace(row, values={**row.values, **{c: year_first(row[c], first) for c in unsettled}})
        else:
            yield row


def _date_order(path: Path, read: Callable[[], Iterator[CsvRow]], dates: Sequence[str]) -> DateOrder | None:
    texts = (row[column] for row in read() for column in dates)
    try:
        return date_order(texts, typed_cells=path.suffix.lower() in WORKBOOKS)
    except ValueError as error:
        raise LectorError(f"{path}: {error}.") from None


def _rows(
    path: Path, encoding: str, required: Sequence[str], names: Mapping[str, list[str]], ids: Sequence[str]
) -> Iterator[CsvRow]:
    with _sheets(path, encoding) as sheets:
        found = {name: _find_header(path, lines, required, names) for name, lines in sheets.items()}
        headers = {name: one for name, one in found.items() if isinstance(one, _Header)}
        if not headers:
            missing = min((one for one in found.values() if isinstance(one, list)), key=len, default=required)
            raise LectorError(
                f"{path} has no column {', '.join(missing)}. It needs a header row that names "
                f"{', '.join(required)}, separated by commas, semicolons or tabs."
            )
        if len(headers) > 1:
            raise LectorError(f"{path} has this table on the sheets {', '.join(headers)}. Keep only one.")
        name, header = headers.popitem()
        for number, text, cells in records(sheets[name], header.separator, len(header.cells)):
            if cells is None:
                yield CsvRow(number, header.blank, text, "a quotation mark is not closed")
            elif cells != header.cells and "".join(cells).strip():
                yield _row(number, text, cells, header, ids)


@contextmanager
def _sheets(path: Path, encoding: str) -> Iterator[dict[str, Iterator[FileLine]]]:
    if path.suffix.lower() in OTHER_WORKBOOKS:
        raise LectorError(f"{path} is a workbook of a kind that is not read. Save it as .xlsx or CSV UTF-8.")
    if path.suffix.lower() in WORKBOOKS:
        from lector.adapters.csv.workbook import open_sheets  # openpyxl is slow to import.

        with open_sheets(path) as sheets:
            yield sheets
    else:
        yield {"": file_lines(path, encoding)}


def _find_header(
    path: Path, lines: Iterator[FileLine], required: Sequence[str], names: Mapping[str, list[str]]
) -> _Header | list[str]:
    """Read up to the header. Without one, return the columns that the nearest line lacks."""
    separators, missing = _SEPARATORS, list(required)
    for _, text in islice(lines, _MAX_TITLE_LINES):
        if stated := re.match(r'"?sep=(.)', text, re.IGNORECASE):
            separators = stated[1] + _SEPARATORS
        for separator in separators:
            cells = split_cells([text], separator) or []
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
    return missing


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
