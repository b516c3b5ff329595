"""Lists a course from a folder of decks."""

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from lector.adapters.materials.base import DeckFile, ListedCourse, Listing
from lector.adapters.materials.course_config import CourseDescription, read_course_file
from lector.adapters.materials.deck_images import images_fingerprint
from lector.adapters.materials.files import (
    default_course_id,
    display_name,
    export_of,
    fingerprint,
    is_deck,
    is_document,
    is_hidden,
    left_out,
    natural_order,
    unread_documents,
)
from lector.adapters.materials.lectures import is_lecture_table, merged, read_lectures
from lector.adapters.materials.overrides import describe_course, describe_decks
from lector.scoring.calendar import Calendar
from lector.scoring.errors import LectorError

_COURSE_FILE = "course.toml"
_UNREAD = ("", 0)


class FolderSource:
    """A course whose decks lie directly in a folder. While nothing changes, a scan opens no file."""

    def __init__(self, path: Path, time_zone: str = "UTC", encoding: str = "utf-8") -> None:
        self._path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
        self._time_zone = time_zone
        self._encoding = encoding
        self._known: tuple[dict[str, tuple[str, int]], Listing] | None = None

    @property
    def origin(self) -> str:
        return display_name(str(self._path))

    @property
    def last_day(self) -> date | None:
        """The last day as of the latest scan, unless course.toml has changed since."""
        if self._known is None:
            return None
        files, listing = self._known
        try:
            fresh = all(fingerprint(self._path / n) == files[n] for n in files if n.lower() == _COURSE_FILE)
        except OSError:
            return None
        return listing.course.calendar.last_day if fresh else None

    def listing(self) -> Listing:
        files = self._files()
        if self._known is None or self._known[0] != files:
            self._known = files, self._read(files)
        listing = self._known[1]
        decks = tuple(
            replace(deck, images=images_fingerprint(deck.path, deck.fingerprint)) for deck in listing.decks
        )
        if decks != listing.decks:
            self._known = files, replace(listing, decks=decks)
        return self._known[1]

    def _files(self) -> dict[str, tuple[str, int]]:
        """Return the fingerprint and modification time of each file that bears on the course."""
        try:
            with os.scandir(self._path) as entries:
                files = {e.name: _stamp(e) for e in entries if _matters(e.name) and not e.is_dir()}
        except OSError as error:
            raise _unreachable(error) from None
        return files | dict.fromkeys(_nested_documents(self._path), _UNREAD)

    def _read(self, files: dict[str, tuple[str, int]]) -> Listing:
        nested = {name for name in files if "/" in name}
        names = sorted(files.keys() - nested, key=natural_order)
        course_file = next((self._path / name for name in names if name.lower() == _COURSE_FILE), None)
        description = read_course_file(course_file) if course_file else CourseDescription()
        course = describe_course(self._course(names, description), description, str(course_file))
        read = [name for name in names if is_deck(name) and not export_of(name, names)]
        decks = tuple(self._deck(name, *files[name]) for name in read)
        warnings = (*unread_documents(names, read), *left_out(nested, "subfolders are not read"))
        return describe_decks(Listing(course, decks, warnings=warnings), description, str(course_file))

    def _course(self, names: list[str], description: CourseDescription) -> ListedCourse:
        zone = description.time_zone or self._time_zone
        tables = [self._path / name for name in names if _is_lecture_table(name)]
        lectures = merged(span for table in tables for span in read_lectures(table, zone, self._encoding))
        title = display_name(self._path.name)
        return ListedCourse(default_course_id(title), title, Calendar(zone, lectures=lectures))

    def _deck(self, name: str, stamp: str, modified_us: int) -> DeckFile:
        return DeckFile(display_name(name), display_name(name), self._path / name, modified_us, stamp)


def course_folders(root: Path) -> list[Path]:
    """List every visible subfolder, in natural order. Raises LectorError."""
    try:
        with os.scandir(root) as entries:
            # A link that leads nowhere is a course that cannot be reached, not one that is gone.
            names = [e.name for e in entries if e.is_dir() or (e.is_symlink() and not e.is_file())]
    except OSError as error:
        raise _unreachable(error) from None
    return [root / name for name in sorted(names, key=natural_order) if not is_hidden(name)]


def _nested_documents(course: Path) -> Iterator[str]:
    """Yield the documents in subfolders, by their paths. Slide tools keep their own in node_modules."""
    for folder, subfolders, names in os.walk(course):
        subfolders[:] = [name for name in subfolders if not is_hidden(name) and name != "node_modules"]
        if (place := Path(folder).relative_to(course)).parts:
            yield from ((place / name).as_posix() for name in names if is_document(name))


def _matters(name: str) -> bool:
    return is_document(name) or name.lower() == _COURSE_FILE or _is_lecture_table(name)


def _is_lecture_table(name: str) -> bool:
    return is_lecture_table(name) and not is_hidden(name)


def _stamp(entry: os.DirEntry[str]) -> tuple[str, int]:
    """Return a file's fingerprint. Of a document that is not read, only the name matters."""
    return _UNREAD if is_document(entry.name) and not is_deck(entry.name) else fingerprint(entry)


def _unreachable(error: OSError) -> LectorError:
    path = display_name(str(error.filename))
    return LectorError(f"{path} cannot be read: {error.strerror}. Check the path and its permissions.")
