"""Reads a course folder and computes its matrix, without a store."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lector.adapters.documents.formats import SUFFIXES
from lector.adapters.documents.sandbox import read_decks
from lector.adapters.materials.base import ListedCourse, markdown_tools
from lector.adapters.materials.files import is_deck, is_hidden
from lector.connector.config.settings import Settings
from lector.connector.pipeline.refresh.course_sources import folder_source
from lector.scoring.errors import LectorError
from lector.scoring.matrix import Matrix
from lector.scoring.progress import Progress, silent
from lector.scoring.slides import Deck
from lector.scoring.topics.languages import language_warnings
from lector.scoring.units.choices import problems


@dataclass(frozen=True, slots=True)
class CourseFolders:
    """Works on course folders under one set of settings, and reports through `progress` and `warn`."""

    settings: Settings
    progress: Progress = silent
    warn: Callable[[str], object] = lambda _: None

    def read(self, folder: Path) -> tuple[ListedCourse, list[Deck]]:
        """Return the course and its decks, in order. Raises LectorError if there are no decks."""
        listing = folder_source(folder, self.settings).listing()
        for warning in listing.warnings:
            self.warn(warning)
        if not listing.decks:
            raise no_decks(folder)
        paths, tools = [file.path for file in listing.decks], markdown_tools(listing.decks)
        parsed = read_decks(
            paths, self.settings.decks, self.progress, tools, cache_dir=self.settings.cache_dir
        )
        pairs = zip(listing.decks, parsed, strict=True)
        decks = [replace(deck, name=file.name, headings=file.headings) for file, deck in pairs]
        for deck in decks:
            if deck.warning:
                self.warn(deck.warning)
        for warning in language_warnings(decks, listing.course.language):
            self.warn(warning)
        chosen = listing.course.topics.units
        units = {file.name: chosen[file.key] for file in listing.decks if file.key in chosen}
        for deck in decks:
            for problem in problems(deck.slides, units.get(deck.name, ())):
                self.warn(f"{deck.name} {problem}.")
        topics = listing.course.topics.model_copy(update={"units": units})
        return replace(listing.course, topics=topics), decks

    def matrix(
        self, course: ListedCourse, decks: Sequence[Deck], fixed: Sequence[Sequence[str]] | None = None
    ) -> Matrix:
        # Imported late, because `lector process` uses this module and leaves the methods to its child.
        from lector.connector.pipeline.refresh.build_matrix import build_matrix

        return build_matrix(
            decks,
            self.settings.model,
            choices=course.topics,
            language=course.language,
            fixed=fixed,
            cache_dir=self.settings.cache_dir,
            progress=self.progress,
        )


def no_decks(folder: Path) -> LectorError:
    """Return the error for a folder without decks, which points to a subfolder that has some."""
    below = sorted(
        {path.parent for path in folder.glob("*/*") if is_deck(path.name) and not is_hidden(path.parent.name)}
    )
    hint = f" Subfolders are not searched: did you mean {below[0]}?" if below else ""
    return LectorError(f"{folder} holds no decks ({', '.join(sorted(SUFFIXES))}).{hint}")
