"""Checks whether each system that the settings name answers."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from lector.adapters.encoder.download import locate
from lector.adapters.kafka import standalone
from lector.adapters.lrs.client import LrsClient
from lector.adapters.lrs.settings import LrsSettings
from lector.adapters.moodle.client import MoodleClient
from lector.connector.admin.doctor.findings import Finding
from lector.connector.config.settings import Settings
from lector.connector.pipeline.aliases import aliases_of
from lector.connector.pipeline.sinks import configured_sinks
from lector.connector.store.database import Store
from lector.connector.store.migrate import schema_version
from lector.scoring.errors import LectorError


def check_connections(settings: Settings, database: str) -> Iterator[Finding]:
    checks: list[tuple[str, object, Callable[[], str]]] = [
        ("Store", True, lambda: _store(database)),
        ("Kafka", settings.kafka.servers, lambda: _kafka(settings)),
        ("LRS source", settings.lrs_source.url, lambda: _lrs(settings.lrs_source)),
        ("LRS", settings.lrs.url, lambda: _lrs(settings.lrs) + "; writing is not tried"),
        ("File", settings.statements.file, lambda: writable(settings.statements.file or Path())),
        ("Moodle", settings.moodle.url, lambda: _moodle(settings)),
        ("Aliases", settings.learners.aliases, lambda: f"{len(aliases_of(settings)):,} read"),
        (
            "Model",
            settings.model.needs_encoder,
            lambda: f"{locate(settings.model.name).name} is here",
        ),
    ]
    for subject, wanted, check in checks:
        try:
            if wanted:
                yield Finding("ok", subject, check())
        except LectorError as error:
            yield Finding("FAILED", subject, str(error))
    has_source = settings.kafka.servers or settings.lrs_source.url
    if not (has_source or settings.web.url):
        text = "none: set web.url for the built-in reader, or kafka.servers or lrs_source.url for another"
        yield Finding("warning", "Source", text)
    if not configured_sinks(settings):
        text = "none, so no statements are sent; for that, set lrs.url, kafka.output_topic or statements.file"
        yield Finding("ok" if settings.web.url and not has_source else "warning", "Sink", text)


def _store(database: str) -> str:
    with Store(database) as store:
        if store.path:
            writable(store.path)
            if not store.path.exists():
                return f"{store} will be made"
        with store.read() as db:
            version = schema_version(db)
        return f"{store} has schema {version}" if version else f"{store} is empty, and will be set up"


def _kafka(settings: Settings) -> str:
    standalone.check(settings.kafka)
    return f"{', '.join(settings.kafka.servers)} has {', '.join(settings.kafka.topics)}"


def _lrs(settings: LrsSettings) -> str:
    with closing(LrsClient(settings)) as client:
        client.check()
    return f"{settings.url} takes the credentials"


def _moodle(settings: Settings) -> str:
    with closing(MoodleClient(settings.moodle)) as client:
        if problems := client.check():
            raise LectorError(" ".join(problems))
    return f"{settings.moodle.url} takes the token"


def writable(path: Path, *, folder: bool = False) -> str:
    """Say that a file or folder can be written or made. Raises LectorError."""
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if nearest.is_dir() != (folder or nearest != path) or not os.access(nearest, os.W_OK):
        raise LectorError(f"{path} cannot be written; check the path, and the permissions of {nearest}")
    return f"{path} can be written"
