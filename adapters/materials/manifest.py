"""Lists courses from one table of decks, for readers such as BookRoll that keep decks under opaque ids."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from lector.adapters.csv.table import CsvRow, read_table
from lector.adapters.documents.formats import SUFFIXES
from lector.adapters.materials.base import DeckFile, ListedCourse, Listing
from lector.adapters.materials.deck_images import images_fingerprint
from lector.adapters.materials.files import (
    WatchedFile,
    course_id,
    display_name,
    fingerprint,
    is_deck,
    natural_order,
)
from lector.scoring.calendar import Calendar
from lector.scoring.errors import LectorError

_NUMBERED = re.compile(r"v?[\d./-]*", re.IGNORECASE)
_SYNONYMS = {
    "course": ("course_id", "context_id"),
    "contents_id": ("content_id",),
    "file": ("path", "file_name"),
}


class Manifest:
    """A site's table of decks, with the columns `course`, `contents_id`, `file` and perhaps `version`."""

    def __init__(self, path: Path, time_zone: str = "UTC", encoding: str = "utf-8") -> None:
        self.path = path.absolute()
        self.time_zone = time_zone
        self._rows = WatchedFile(self.path, lambda: _rows_by_course(self.path, encoding))

    def courses(self) -> list["ManifestSource"]:
        """List the courses. Raises LectorError if a row has none, as any course might then lack a deck."""
        return [ManifestSource(self, name) for name in self._rows.content()]

    def rows(self, course: str) -> list[CsvRow]:
        if rows := self._rows.content().get(course):
            return rows
        raise LectorError(f"{self.path} no longer lists the course {course}.")


@dataclass(frozen=True, slots=True)
class ManifestSource:
    """One course of a manifest. Its decks come in the order of their first rows."""

    manifest: Manifest
    name: str

    @property
    def origin(self) -> str:
        return f"{self.manifest.path}#{self.name}"

    @property
    def last_day(self) -> date | None:
        return None

    def listing(self) -> Listing:
        versions: dict[str, dict[str, CsvRow]] = defaultdict(dict)
        for row in self.manifest.rows(self.name):
            if empty := [column for column in ("contents_id", "file") if not row[column]]:
                raise self._fault(row, f"{empty[0]} is empty")
            earlier = versions[row["contents_id"]].setdefault(row["version"], row)
            if earlier["file"] != row["file"]:
                raise self._fault(row, f"line {earlier.line} gives another file for this id and version")
        iri = course_id(self.name)
        ids = () if iri == self.name else (self.name,)
        course = ListedCourse(iri, self.name, Calendar(self.manifest.time_zone), ids=ids)
        return Listing(course, tuple(self._deck(key, rows) for key, rows in versions.items()))

    def _deck(self, contents_id: str, versions: dict[str, CsvRow]) -> DeckFile:
        # Opaque labels have no order but that of their rows.
        numbered = all(_NUMBERED.fullmatch(label) for label in versions)
        labels = sorted(versions, key=natural_order) if numbered else list(versions)
        paths, stamps, times = zip(*(self._file(versions[label]) for label in labels), strict=True)
        return DeckFile(
            key=contents_id,
            name=display_name(paths[-1].name),
            path=paths[-1],
            modified_us=times[-1],
            fingerprint=" ".join(f"{label}={stamp}" for label, stamp in zip(labels, stamps, strict=True)),
            ids=(contents_id,),
            revisions=tuple(zip(labels, paths, strict=True)) if any(labels) else (),
            images=images_fingerprint(paths[-1], stamps[-1]),
        )

    def _file(self, row: CsvRow) -> tuple[Path, str, int]:
        path = self.manifest.path.parent / row["file"].replace("\\", "/")
        if not is_deck(path.name):
            raise self._fault(row, f"{path.name} is not a deck ({', '.join(SUFFIXES)})")
        try:
            return path, *fingerprint(path)
        except (OSError, ValueError) as error:
            cause = f"{path} cannot be read: {getattr(error, 'strerror', error)}"
            raise self._fault(row, f"{cause}. Paths start from the manifest's folder") from None

    def _fault(self, row: CsvRow, cause: str) -> LectorError:
        return LectorError(f"{self.manifest.path}, line {row.line}: {cause}.")


def _rows_by_course(path: Path, encoding: str) -> dict[str, list[CsvRow]]:
    by_course = defaultdict(list)
    ids = ("course", "contents_id")
    for row in read_table(path, (*ids, "file"), ("version",), encoding=encoding, synonyms=_SYNONYMS, ids=ids):
        if not row["course"]:
            raise LectorError(f"{path}, line {row.line}: {row.problem or 'the course is empty'}.")
        by_course[row["course"]].append(row)
    if not by_course:
        raise LectorError(f"{path} lists no decks below its header.")
    return by_course
