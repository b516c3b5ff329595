"""Keeps the rows of uploaded decks, and deletes the files that none of them needs any more."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from sqlalchemy import Connection, delete, exists, insert, select

from lector.connector.config.settings import Settings
from lector.connector.store.database import Store, now_us
from lector.connector.store.schema.courses import decks
from lector.connector.store.schema.uploads import retired_files, uploads

KEY_PREFIX = "upload:"


@dataclass(frozen=True, slots=True)
class Upload:
    """An uploaded deck. `key` is its deck's key, and `iri` the id by which statements name it."""

    address: str
    key: str
    iri: str
    name: str
    title: str
    file: str
    """The stored file's name, which is the hash of its content."""
    modified_us: int


def uploads_folder(settings: Settings) -> Path:
    return settings.data_dir.absolute() / "uploads"


def delete_retired_files(store: Store, settings: Settings) -> None:
    """Delete the files of replaced and removed uploads, unless a deck or another upload still has them."""
    with store.read() as db:
        if not _unused(db):
            return
    with store.write(exclusive=True) as db:
        for file in _unused(db):
            with suppress(OSError):  # It is tried again after the next refresh.
                (uploads_folder(settings) / file).unlink(missing_ok=True)
                db.execute(delete(retired_files).filter_by(file=file))


def _unused(db: Connection) -> list[str]:
    file = retired_files.c.file
    shown = exists().where(decks.c.position.is_not(None), decks.c.path.endswith(file))
    return list(db.scalars(select(file).where(~exists().where(uploads.c.file == file), ~shown)))


def uploads_at(db: Connection, addresses: Collection[str]) -> dict[str, Upload]:
    """Return the uploads of these platform courses by key, the oldest first."""
    query = select(uploads).where(uploads.c.address.in_(addresses), uploads.c.file.is_not(None))
    return {
        row.key: Upload(row.address, row.key, row.iri, row.name, row.title, row.file, row.modified_us)
        for row in db.execute(query.order_by(uploads.c.id))
    }


def save_upload(db: Connection, address: str, name: str, title: str, file: str, key: str = "") -> str:
    """Add an upload, and return its key. A course's copy gives the key that its ancestor has."""
    own = uuid4()
    key = key or f"{KEY_PREFIX}{own.hex}"
    values = {"name": name, "title": title, "file": file, "modified_us": now_us(db)}
    db.execute(insert(uploads).values(address=address, key=key, iri=own.urn, **values))
    return key


def copy_uploads(db: Connection, ancestor: str, address: str, only: str | None = None) -> bool:
    """Give a course the uploads of its ancestor that it never had, and say whether there were any."""
    had = set(db.scalars(select(uploads.c.key).filter_by(address=address)))
    new = [one for key, one in uploads_at(db, [ancestor]).items() if key not in had and only in (None, key)]
    for one in new:
        save_upload(db, address, one.name, one.title, one.file, one.key)
    return bool(new)
