"""Lists a course from a folder of decks."""

import os
from dataclasses import replace
from datetime import date
from pathlib import Path

from lector.adapters.materials.base import DeckFile, ListedCourse, Listing
from lector.adapters.materials.course_config import CourseDescription, read_course_file
from lector.adapters.materials.deck_images import images_fingerprint
from lector.adapters.materials.files import (
    default_course_id,
    display_name,
    fingerprint,
    is_deck,
    is_exported,
    is_hidden,
    natural_order,
    unread_format,
)
from lector.adapters.materials.lectures import is_lecture_table, merged, read_lectures
from lector.adapters.materials.overrides import describe_course, describe_decks
from lector.scoring.calendar import Calendar
from lector.scoring.errors import LectorError

_COURSE_FILE = "course.toml"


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
                return {e.name: fingerprint(e) for e in entries if _matters(e.name) and not e.is_dir()}
        except OSError as error:
            raise _unreachable(error) from None

    def _read(self, files: dict[str, tuple[str, int]]) -> Listing:
        names = sorted(files, key=natural_order)
        course_file = next((self._path / name for name in names if name.lower() == _COURSE_FILE), None)
        description = read_course_file(course_file) if course_file else CourseDescription()
        course = describe_course(self._course(names, description), description, str(course_file))
        decks = tuple(
            self._deck(name, *files[name]) for name in names if is_deck(name) and not is_exported(name, names)
        )
        warnings = tuple(filter(None, (_left_out(name, names) for name in names)))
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


def _matters(name: str) -> bool:
    return bool(
        is_deck(name) or name.lower() == _COURSE_FILE or _is_lecture_table(name) or unread_format(name)
    )


def _is_lecture_table(name: str) -> bool:
    return is_lecture_table(name) and not is_hidden(name)


def _left_out(name: str, names: list[str]) -> str | None:
    """Warn of a format that we do not parse, unless an export of the same name lies beside it."""
    warning = unread_format(display_name(name))
    if warning and any(is_deck(other) and Path(other).stem == Path(name).stem for other in names):
        return None
    return warning


def _unreachable(error: OSError) -> LectorError:
    path = display_name(str(error.filename))
    return LectorError(f"{path} cannot be read: {error.strerror}. Check the path and its permissions.")
