"""Adds, replaces and removes uploaded decks. Their files lie in one folder, named by their content."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

from sqlalchemy import Connection, update

from lector.adapters.documents import formats
from lector.adapters.documents.sandbox import read_decks
from lector.adapters.materials.files import display_name
from lector.connector.config.settings import Settings
from lector.connector.store.database import Store, insert_if_absent, now_us
from lector.connector.store.launched_courses import ask_for_scan, launches_of
from lector.connector.store.schema.uploads import retired_files, uploads
from lector.connector.store.uploads import Upload, save_upload, uploads_at, uploads_folder
from lector.scoring.errors import LectorError

# A .book file is our own copy of a Moodle Book, which nobody has to upload.
SUFFIXES = tuple(suffix for suffix in formats.SUFFIXES if suffix != ".book")
MOST_UPLOADS = 500
_LONGEST_TITLE = 200


class SentFile(NamedTuple):
    name: str
    content: BinaryIO


class UploadRefused(Exception):
    """Nothing was changed. `reason` is the key of the message, and `causes` name the files at fault."""

    def __init__(self, reason: str, causes: Sequence[str] = ()) -> None:
        self.reason, self.causes = reason, causes


@dataclass(frozen=True, slots=True)
class _Received:
    name: str
    title: str
    path: Path


def course_uploads(db: Connection, course: int) -> dict[str, Upload]:
    return uploads_at(db, [one.address for one in launches_of(db, course)])


def add_uploads(
    store: Store, settings: Settings, course: int, address: str, files: Sequence[SentFile]
) -> list[Upload]:
    """Add all these files or none. One that the course has under that name is not added again."""
    if not files:
        return []
    with _received(settings, files) as received, store.write(exclusive=True) as db:
        keys = {(one.name, one.file): key for key, one in uploads_at(db, [address]).items()}
        for one in received:
            if (one.name, one.path.name) not in keys:
                keys[one.name, one.path.name] = save_upload(db, address, one.name, one.title, one.path.name)
        if len(stored := course_uploads(db, course)) > MOST_UPLOADS:
            raise UploadRefused("course_full")
        _keep(settings, received)
        ask_for_scan(db, course)
    return [stored[keys[one.name, one.path.name]] for one in received]


def replace_upload(store: Store, settings: Settings, course: int, key: str, file: SentFile) -> None:
    """Make a file the next revision of an upload, which keeps its title and its links."""
    with _received(settings, [file]) as received, store.write(exclusive=True) as db:
        _change(db, course, key, name=received[0].name, file=received[0].path.name)
        _keep(settings, received)


def retitle_upload(store: Store, course: int, key: str, title: str) -> None:
    """Give an upload its activity's title. Any other deck, and an empty title, change nothing."""
    title = _printable(title)[:_LONGEST_TITLE]
    with store.read() as db:
        upload = course_uploads(db, course).get(key)
    if upload and title and title != upload.title:
        with store.write() as db:
            db.execute(update(uploads).filter_by(address=upload.address, key=key).values(title=title))


def remove_upload(store: Store, course: int, key: str) -> None:
    with store.write(exclusive=True) as db:
        _change(db, course, key, file=None)


def _change(db: Connection, course: int, key: str, **values: str | None) -> None:
    if not (upload := course_uploads(db, course).get(key)):
        raise UploadRefused("gone")
    row = update(uploads).filter_by(address=upload.address, key=key)
    db.execute(row.values(modified_us=now_us(db), **values))
    insert_if_absent(db, retired_files, file=upload.file)
    ask_for_scan(db, course)


@contextmanager
def _received(settings: Settings, files: Sequence[SentFile]) -> Iterator[list[_Received]]:
    """Copy files to a temporary folder beside the uploads, and check that each gives slides."""
    names = [_file_name(file.name) for file in files]
    if unknown := [stem + suffix for stem, suffix in names if suffix.lower() not in SUFFIXES]:
        raise UploadRefused("format", unknown)
    folder = uploads_folder(settings)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".receiving-", dir=folder) as temporary:
            received = [
                _Received(stem + suffix, stem, _copied(file.content, Path(temporary), suffix.lower()))
                for file, (stem, suffix) in zip(files, names, strict=True)
            ]
            decks = read_decks([one.path for one in received], settings.decks, cache_dir=settings.cache_dir)
            if causes := [
                (deck.warning or one.name).replace(one.path.name, one.name, 1)
                for one, deck in zip(received, decks, strict=True)
                if not deck.slides
            ]:
                raise UploadRefused("unreadable", causes)
            yield received
    except OSError as error:
        raise LectorError(f"Uploads cannot be kept in {folder}: {error.strerror}. Check data_dir.") from None


def _file_name(sent: str) -> tuple[str, str]:
    """Return a file name's stem and suffix, for people to read. No path is ever made from the stem."""
    path = PureWindowsPath("/" + _printable(sent).lstrip("/\\"))
    return path.stem[:_LONGEST_TITLE], path.suffix[:_LONGEST_TITLE]


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(display_name(text).split())))


def _copied(content: BinaryIO, folder: Path, suffix: str) -> Path:
    with (folder / "part").open("w+b") as copy:
        shutil.copyfileobj(content, copy)
        copy.seek(0)
        digest = hashlib.file_digest(copy, "sha256").hexdigest()
        os.fsync(copy.fileno())
    return (folder / "part").replace(folder / f"{digest}{suffix}")


def _keep(settings: Settings, received: Sequence[_Received]) -> None:
    """Move files into place. Needs an exclusive transaction, or a retired twin's deletion could take them."""
    for path in {one.path for one in received}:
        path.replace(uploads_folder(settings) / path.name)
