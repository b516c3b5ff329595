"""A course folder, read for a command."""

from collections.abc import Sequence
from pathlib import Path

from lector.adapters.documents.formats import SUFFIXES
from lector.adapters.documents.sandbox import read_decks
from lector.adapters.materials.base import ListedCourse
from lector.adapters.materials.files import is_deck, is_hidden
from lector.connector.cli.output import progress_bars, say
from lector.connector.config.loader import load_settings
from lector.connector.config.settings import Settings
from lector.connector.pipeline.refresh.course_sources import folder_source
from lector.scoring.errors import LectorError
from lector.scoring.matrix import Matrix
from lector.scoring.slides import Deck


def read_folder(folder: Path, config: Path | None = None) -> tuple[ListedCourse, list[Deck]]:
    """The course and its decks, in order. Warnings go to standard error."""
    settings = load_settings(config)
    listing = folder_source(folder, settings).listing()
    for warning in listing.warnings:
        say(f"Warning: {warning}")
    if not listing.decks:
        raise no_decks(folder)
    with progress_bars() as progress:
        read = read_decks([file.path for file in listing.decks], settings.decks, progress)
    decks = [
        Deck(file.name, deck.slides, deck.warning) for file, deck in zip(listing.decks, read, strict=True)
    ]
    for deck in decks:
        if deck.warning:
            say(f"Warning: {deck.warning}")
    return listing.course, decks


def matrix_of(
    course: ListedCourse,
    decks: Sequence[Deck],
    settings: Settings,
    fixed: Sequence[Sequence[str]] | None = None,
) -> Matrix:
    from lector.connector.pipeline.refresh.build_matrix import (
        build_matrix,  # `lector process` leaves the methods to its child.
    )

    with progress_bars() as progress:
        return build_matrix(
            decks,
            settings.model,
            choices=course.topics,
            language=course.language,
            fixed=fixed,
            cache_dir=settings.cache_dir,
            progress=progress,
        )


def no_decks(folder: Path) -> LectorError:
    """The error for a folder without decks, which points to a subfolder that has some."""
    below = sorted(
        {path.parent for path in folder.glob("*/*") if is_deck(path.name) and not is_hidden(path.parent.name)}
    )
    hint = f" Subfolders are not searched: did you mean {below[0]}?" if below else ""
    return LectorError(f"{folder} holds no decks ({', '.join(sorted(SUFFIXES))}).{hint}")
