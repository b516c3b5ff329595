"""Connects the settings, the store and the terminal to the code that a command calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lector.connector.cli.output import notify, progress_bars
from lector.connector.config.loader import load_settings
from lector.connector.config.settings import Settings
from lector.connector.offline.course_folder import CourseFolders
from lector.connector.pipeline.batch import BatchRunner
from lector.connector.store.database import Store
from lector.connector.store.migrate import open_store


@contextmanager
def opened(db: str | None, config: Path | None, *, create: bool = False) -> Iterator[tuple[Store, Settings]]:
    settings = load_settings(config)
    with open_store(settings.database(db), create=create) as store:
        yield store, settings


@contextmanager
def batch_runner(db: str | None, settings: Settings, *, create: bool = False) -> Iterator[BatchRunner]:
    """Open the store, and give a runner whose progress and messages go to standard error."""
    with open_store(settings.database(db), create=create) as store, progress_bars() as progress:
        yield BatchRunner(store, settings, progress, notify)


@contextmanager
def course_folders(config: Path | None, method: str | None = None) -> Iterator[CourseFolders]:
    """Give access to course folders, with progress and warnings on standard error."""
    settings = load_settings(config).with_method(method)
    with progress_bars() as progress:
        yield CourseFolders(settings, progress, lambda warning: notify(f"Warning: {warning}"))
