"""Gives units to a course that an earlier release stored. It makes no version and changes no total."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection, select

from lector.adapters.documents.sandbox import read_decks
from lector.adapters.materials.base import DeckFile
from lector.connector.config.settings import Settings
from lector.connector.pipeline.refresh.model_process import Model, ModelConfig
from lector.connector.pipeline.refresh.outlines import OutlineWriter
from lector.connector.store.course_cache import read_deck_version
from lector.connector.store.database import Store
from lector.connector.store.deck_texts import load_text
from lector.connector.store.outlines import lacks_units
from lector.connector.store.queries.matrix import StoredDeck, stored_decks
from lector.connector.store.schema.courses import courses, editions, versions
from lector.connector.store.shared_state import SharedCounter, advance
from lector.scoring.matrix import Unit
from lector.scoring.slides import Deck, Section, Slide


@dataclass(slots=True)
class _Revisions:
    """Revisions of a deck that share an outline, as slide numbers. `slides` are those of the last."""

    deck: StoredDeck
    first_version: int
    slides: tuple[Slide, ...] = ()
    numbers: list[tuple[int, ...]] = field(default_factory=list)
    is_current: bool = False
    sections: tuple[Section, ...] = ()
    cut: tuple[Unit, ...] = ()


def add_first_units(
    store: Store, settings: Settings, model: Model, course: int, files: Sequence[DeckFile] | None = None
) -> None:
    """Cut the decks' stored text into units, unless that has been done. Call it under the course's job lock.

    An update gives the `files` that it found, and uses the settings' method. Otherwise the paths and the
    method are the stored ones. Raises LectorError.
    """
    with store.read() as db:
        if not lacks_units(db, course):
            return
        newest = (versions.c.course == courses.c.id) & (versions.c.number == courses.c.version)
        query = select(courses.c.language, versions.c.method, versions.c.recipe).join(versions, newest)
        row = db.execute(query.where(courses.c.id == course)).one()
        # Deleted decks come first, so that a renamed deck finds the units of its former name.
        decks = sorted(stored_decks(db, course).values(), key=lambda deck: deck.position is not None)
        found = [one for deck in decks for one in reversed(list(_revisions(db, deck)))]
    options = settings.with_method(row.method if files is None else None).model
    config = ModelConfig(options, ModelConfig.choices_in(row.recipe), row.language)
    current = [one for one in found if one.is_current and one.slides]
    paths = {file.key: file.path for file in files or ()}
    by_path = {paths.get(one.deck.key, one.deck.path): one for one in current}
    _read_sections({path: one for path, one in by_path.items() if path.is_file()}, settings)
    # Earlier text is cut by itself, so that the current decks get the units that `lector outline` prints.
    for some in (current, [one for one in found if one.slides and not one.is_current]):
        if some:
            matrix = model([Deck(one.deck.key, one.slides, sections=one.sections) for one in some], config)
            for one, cut in zip(some, matrix.units, strict=True):
                one.cut = cut
    with store.write(exclusive=True) as db:
        writer = OutlineWriter(db, course)
        for one in found:
            writer.save(one.deck.number, one.first_version, one.cut, one.numbers, one.sections)
        advance(db, SharedCounter.CACHE_EPOCH)


def _revisions(db: Connection, deck: StoredDeck) -> Iterator[_Revisions]:
    """Group a deck's revisions, newest first. One that has lost most of its slides since starts a group."""
    group, known = _Revisions(deck, 1), set[int]()
    rows = db.execute(select(editions).filter_by(deck=deck.number).order_by(editions.c.version.desc())).all()
    for row in rows:
        version = read_deck_version(row.edition)
        if 2 * len(known.intersection(version.slides)) < len(version.slides):
            if known:
                yield group
            is_current = deck.position is not None and row is rows[0]
            group, known = _Revisions(deck, 1, load_text(db, row.text).slides, is_current=is_current), set()
        group.first_version = row.version
        group.numbers[:0] = filter(None, (*version.revisions.values(), version.slides))
        known.update(version.slides)
    yield group


def _read_sections(by_path: Mapping[Path, _Revisions], settings: Settings) -> None:
    """Take the authors' sections from the files that still have the stored slides."""
    tools = {path: one.deck.markdown for path, one in by_path.items()}
    read = read_decks(list(by_path), settings.decks, tools=tools, cache_dir=settings.cache_dir)
    for one, deck in zip(by_path.values(), read, strict=True):
        if len(deck.slides) == len(one.slides):
            one.sections = deck.sections
