"""Reads an .xlsx workbook as the lines of CSV that each of its sheets would be saved as."""

import csv
import io
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.styles.numbers import is_datetime

from lector.scoring.errors import LectorError

_MAX_UNPACKED_BYTES = 1_000_000_000


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Iterator[tuple[int, str]]]]:
    """Give the numbered lines of each visible sheet, by its name. Raises LectorError."""
    with _explained(path), warnings.catch_warnings(action="ignore"):
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise LectorError(f"{path} unpacks to over 1,000 MB. Save it as CSV UTF-8.")
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    with closing(book):
        yield {one.title: _lines(path, one) for one in book.worksheets if one.sheet_state == "visible"}


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except LectorError:
        raise
    except OSError as error:
        raise LectorError(f"{path} cannot be read: {error.strerror or 'it is no workbook'}.") from None
    except Exception:  # openpyxl passes on whatever a damaged part raises.
        raise LectorError(
            f"{path} is damaged, encrypted or no workbook. Save it as .xlsx without a password, or as CSV."
        ) from None


def _lines(path: Path, sheet: Any) -> Iterator[tuple[int, str]]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
    width = 0
    with _explained(path):
        for number, row in enumerate(sheet.iter_rows(), 1):
            cells = [_text(cell.value, cell.number_format or "") for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            width = max(width, len(cells))
            line = io.StringIO()
            csv.writer(line).writerow(cells + [""] * (width - len(cells)))
            yield number, line.getvalue().removesuffix("\r\n")


def _text(value: object, form: str) -> str:
    """Write a cell's whole value, whatever its format hides. Padding, percent and seconds are as shown."""
    if isinstance(value, datetime) and value.time() == time() and is_datetime(form) == "date":
        return value.date().isoformat()
    if isinstance(value, datetime | time):
        has_seconds = value.second or value.microsecond or "ss" in form.lower()
        return value.isoformat(timespec="auto" if has_seconds else "minutes")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if form.endswith("%"):
            return f"{100 * value:.15g}%"
        return f"{value:.15g}".zfill(len(form) if set(form) == {"0"} else 0)
    return "" if value is None else str(value)
