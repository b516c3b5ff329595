"""Streams files of reading events at any size: JSON, JSON Lines and BookRoll tables, gzipped or not."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

import msgspec

from lector.adapters.bookroll.event_log import read_row, rows
from lector.adapters.bookroll.log_times import LogTimes
from lector.adapters.csv.table import OTHER_WORKBOOKS, WORKBOOKS
from lector.adapters.parsed_records import FileWarning, ParsedRecord, Rejected
from lector.adapters.xapi.envelopes import UNDECODABLE
from lector.adapters.xapi.json_stream import split
from lector.adapters.xapi.parser import StatementParser
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import InvalidStatement
from lector.scoring.errors import LectorError

_TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOKS, *OTHER_WORKBOOKS)
_CHUNK_BYTES = 65_536
_NOT_JSON = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"PK\3\4", b"\xd0\xcf\x11\xe0", b"%PDF")
_SAMPLED_LINES = 100


def read_events(
    path: Path,
    parser: StatementParser,
    *,
    now_us: int,
    time_zone: str,
    home_page: str,
    encoding: str = "utf-8",
) -> Iterator[ParsedRecord]:
    """Parse a file; `time_zone`, `home_page` and `encoding` are for CSV. Raises LectorError on failure."""
    name = str(path).encode(errors="replace").decode()  # No database takes a name that is not UTF-8.
    if not is_table(path):
        for line, record in _json_records(path, parser.settings.max_record_bytes):
            yield from parser.read(record, f"{name}:{line}", now_us)
        return
    times = LogTimes()
    for line, row in rows(path, time_zone=time_zone, home_page=home_page, encoding=encoding):
        times.add(row.get("eventtime", ""))
        try:
            yield read_row(row, parser.settings, now_us)
        except InvalidStatement as error:
            times.add_rejected(row.get("eventtime", ""))
            yield Rejected(f"{name}:{line}", str(error), msgspec.json.encode(row))
    yield from map(FileWarning, times.warnings(name))


def raw_records(
    path: Path,
    *,
    time_zone: str = "UTC",
    home_page: str = "https://bookroll.invalid",
    encoding: str = "utf-8",
) -> Iterator[bytes]:
    """Yield the file's records, each as StatementParser takes it."""
    if is_table(path):
        table = rows(path, time_zone=time_zone, home_page=home_page, encoding=encoding)
        return (msgspec.json.encode(row) for _, row in table)
    return (record for _, record in _json_records(path, ReaderSettings().max_record_bytes))


def is_table(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(_TABLE_SUFFIXES)


def _json_records(path: Path, max_bytes: int) -> Iterator[tuple[int, bytes]]:
    try:
        with path.open("rb") as stored:
            file = gzip.GzipFile(fileobj=stored) if stored.peek().startswith(b"\x1f\x8b") else stored
            yield from _records(path, file, max_bytes)
    except (OSError, EOFError, zlib.error) as error:
        raise LectorError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def _records(path: Path, file: io.BufferedIOBase, max_bytes: int) -> Iterator[tuple[int, bytes]]:
    head = (file.read(_CHUNK_BYTES) + file.readline(max_bytes + _CHUNK_BYTES)).removeprefix(codecs.BOM_UTF8)
    if head.startswith(_NOT_JSON) or (head.strip() and not re.search(rb"[\[{]", head) and b"," in head):
        raise LectorError(f"{path} is not JSON in UTF-8. A BookRoll log must end in .csv, .csv.gz or .xlsx.")
    if _spans_lines(head):
        return split(chain([head], iter(partial(file.read, _CHUNK_BYTES), b"")), max_bytes)
    return _lines(chain(io.BytesIO(head), iter(partial(file.readline, _CHUNK_BYTES), b"")), max_bytes)


def _spans_lines(head: bytes) -> bool:
    """Tell an indented document from JSON Lines, whose first lines may well be broken."""
    lines = [line.rstrip() for line in head.split(b"\n", _SAMPLED_LINES)[:_SAMPLED_LINES] if line.strip()]
    if not lines or not lines[0].lstrip().startswith((b"[", b"{")) or _is_json(lines[0]):
        return False
    # In a document, a line that is JSON by itself comes after a comma, a colon or a list's opening.
    return not any(
        line.startswith((b"{", b"[")) and not above.endswith((b",", b":", b"[")) and _is_json(line)
        for above, line in pairwise(lines)
    )


def _is_json(line: bytes) -> bool:
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except UNDECODABLE:
        return False
    return True


def _lines(parts: Iterator[bytes], max_bytes: int) -> Iterator[tuple[int, bytes]]:
    """Yield the records of JSON Lines. `parts` are lines, of which the long ones come in pieces."""
    for number, part in enumerate(parts, 1):
        if len(part) < _CHUNK_BYTES:
            yield number, part.rstrip(b"\r\n")
        else:
            yield from split(_rest_of_line(part, parts), max_bytes, number)


def _rest_of_line(part: bytes, parts: Iterator[bytes]) -> Iterator[bytes]:
    yield part
    while not part.endswith(b"\n") and (part := next(parts, b"")):
        yield part
