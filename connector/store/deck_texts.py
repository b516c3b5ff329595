"""Stores the text of a deck once, however many versions and courses hold it."""

import msgspec
from sqlalchemy import Connection, select

from lector.connector.store import surrogate_ids
from lector.connector.store.database import insert_if_absent
from lector.connector.store.schema.courses import texts
from lector.scoring.slides import Slide


class DeckText(msgspec.Struct, frozen=True):
    """A deck's revisions by label, oldest first. Where events name no revision there is one, labelled ""."""

    revisions: tuple[tuple[str, tuple[Slide, ...]], ...]
    page_ids: tuple[int, ...] = ()

    @property
    def slides(self) -> tuple[Slide, ...]:
        return self.revisions[-1][1]

    def digest(self) -> str:
        return surrogate_ids.digest(self).hex()


def save_text(db: Connection, text: DeckText) -> str:
    digest = text.digest()
    insert_if_absent(db, texts, digest=digest, revisions=msgspec.json.encode(text))
    return digest


def load_text(db: Connection, digest: str) -> DeckText:
    stored = db.execute(select(texts.c.revisions).where(texts.c.digest == digest)).scalar_one()
    return msgspec.json.decode(stored, type=DeckText)
