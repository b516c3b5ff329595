"""Appends statements to a JSON Lines file, each once."""

import mmap
import os
from collections.abc import Iterator, Sequence
from io import FileIO
from pathlib import Path

from lector.adapters.sinks.base import MAX_BATCH, Batching, OutgoingStatement, SinkUnavailable


class FileSink:
    """Writes to a file, which is opened anew for each batch and so may be rotated at any time.

    Only the last batch can be in doubt after a crash, so the file's tail tells what is there already.
    """

    batching = Batching(courses_in_turn=False)

    def __init__(self, path: Path, name: str = "file") -> None:
        self.name = name
        self._path = path

    def send(self, batch: Sequence[OutgoingStatement]) -> dict[str, str]:
        try:
            self._append([statement.body for statement in batch])
        except OSError as error:
            raise SinkUnavailable(
                f"Cannot write statements to {self._path}: {error.strerror}. "
                "They are kept until the file can be written."
            ) from error
        return {}

    def read_back(self) -> Iterator[bytes]:
        if self._path.is_file():
            with self._path.open("rb") as file:
                yield from file

    def close(self) -> None:
        """Nothing stays open between batches."""

    def _append(self, lines: list[bytes]) -> None:
        if self._path.is_fifo() or self._path.is_char_device():
            self._path.write_bytes(_joined(lines))
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with FileIO(self._path, "a+") as file:
            *present, unended = _tail(file).split(b"\n")
            is_new = not present and not unended
            if unended:
                present += _repair(file, unended, lines)
            known = set(present)
            _write(file, _joined([line for line in lines if line not in known]))
        if is_new:
            _sync_folder(self._path.parent)


def _joined(lines: list[bytes]) -> bytes:
    return b"".join(line + b"\n" for line in lines)


def _tail(file: FileIO) -> bytes:
    start = file.seek(0, os.SEEK_END)
    if start == 0:
        return b""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for _ in range(MAX_BATCH + 2):
            start = content.rfind(b"\n", 0, start)
            if start < 0:
                break
        return content[start + 1 :]


def _repair(file: FileIO, unended: bytes, lines: list[bytes]) -> list[bytes]:
    """Cut off a last line that is a torn one of ours, or end any other. Returns what was kept."""
    if any(line.startswith(unended) for line in lines):
        file.truncate(file.seek(0, os.SEEK_END) - len(unended))
        return []
    _write(file, b"\n")
    return [unended]


def _write(file: FileIO, data: bytes) -> None:
    """Append all of it durably, or none."""
    size = file.seek(0, os.SEEK_END)
    try:
        while data:
            data = data[file.write(data) :]
        os.fsync(file.fileno())
    except OSError:
        file.truncate(size)
        raise


def _sync_folder(folder: Path) -> None:
    """Make a new file's name durable."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
