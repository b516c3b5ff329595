"""Stores the units of a course's decks, under the numbers that they had before."""

from collections.abc import Collection, Iterable, Sequence
from itertools import count

import msgspec
from sqlalchemy import Connection, insert, select, update

from lector.adapters.xapi.outgoing.topic_time import unit_iri
from lector.connector.store.course_cache import read_deck_version
from lector.connector.store.database import upsert
from lector.connector.store.outlines import StoredOutline, newest_outlines
from lector.connector.store.schema.courses import courses, decks, editions, outlines, units
from lector.scoring.matrix import Unit
from lector.scoring.reading.outline import NamedRun, Outline, match_units, revised
from lector.scoring.slides import Section


class OutlineWriter:
    """Writes one course's outlines in one transaction, after the decks' rows and in order of version."""

    def __init__(self, db: Connection, course: int) -> None:
        self._db, self._course = db, course
        self._newest = newest_outlines(db, course)
        self._decks = {row.id: row for row in db.execute(select(decks).filter_by(course=course))}
        self._deleted = {number for number, row in self._decks.items() if row.position is None}

    def save(
        self,
        deck: int,
        version: int,
        cut: Sequence[Unit],
        revisions: Sequence[Sequence[int]],
        sections: tuple[Section, ...],
    ) -> None:
        """Store the units into which the last of these revisions, given as slide numbers, is cut.

        A deck that cannot be read keeps the units that it had.
        """
        before = self._newest[deck].outline if deck in self._newest else self._of_twin(deck, self._deleted)
        runs = before.runs
        if cut and revisions[-1]:
            new = [NamedRun(u.name, tuple(revisions[-1][u.first_page - 1 : u.last_page])) for u in cut]
            runs = {n: run.slides for n, run in zip(self._numbers(deck, before, new), new, strict=True)}
        self._write(deck, version, StoredOutline(revised(before, runs, reversed(revisions)), sections))

    def last_cut(self, deck: int, version: int, text: str) -> list[Unit]:
        """Return the units that a version gave this text: in this deck, or else in another that had it."""
        query = select(editions.c.deck).filter_by(version=version, text=text)
        query = query.where(editions.c.deck.in_(self._decks)).order_by(
            editions.c.deck != deck, editions.c.deck
        )
        twin = self._db.execute(query.limit(1)).scalar_one()
        names = dict(self._db.execute(select(units.c.id, units.c.name).filter_by(course=self._course)).all())
        return [Unit(first, last, names[unit]) for unit, first, last in self._newest[twin].outline.pages()]

    def follow_rename(self, deck: int, version: int) -> None:
        """Give a deleted deck the units of the deck that has its text under another name."""
        if deck in self._newest and (twin := self._of_twin(deck, self._decks.keys() - self._deleted)).runs:
            before, sections = self._newest[deck]
            self._write(deck, version, StoredOutline(revised(before, twin.runs, ()), sections))

    def _numbers(self, deck: int, before: Outline, new: Sequence[NamedRun]) -> Iterable[int]:
        """Number these units. A unit that has moved to a renamed deck stays there while that deck does."""
        old = {
            row.id: NamedRun(row.name, before.runs.get(row.id, ()))
            for row in self._db.execute(select(units).filter_by(course=self._course))
            if row.deck == deck or (row.deck in self._deleted and row.id in before.runs)
        }
        for run, found in zip(new, match_units(old, new), strict=True):
            number = found or self._new_unit(deck, run.name)
            self._db.execute(update(units).filter_by(id=number).values(deck=deck, name=run.name))
            yield number

    def _new_unit(self, deck: int, name: str) -> int:
        """Add a unit. Its IRI does not depend on the store, so a restored store gives the same one again."""
        course = self._db.execute(select(courses.c.iri).filter_by(id=self._course)).scalar_one()
        for namesakes in count():
            iri = unit_iri(course, self._decks[deck].key, name, namesakes)
            row = self._db.execute(select(units).filter_by(course=self._course, iri=iri)).first()
            if row is None or row.deck is None:
                break
        new = insert(units).values(course=self._course, iri=iri, name=name).returning(units.c.id)
        return int(row.id if row else self._db.execute(new).scalar_one())

    def _of_twin(self, deck: int, among: Collection[int]) -> Outline:
        """Return, in this deck's slide numbers, the outline of one of `among` that has had a text of its."""
        twins = editions.alias()
        query = select(twins.c.deck, twins.c.edition, editions.c.edition).where(editions.c.deck == deck)
        query = query.where(twins.c.text == editions.c.text, twins.c.deck.in_(self._newest.keys() & among))
        newest = query.order_by(editions.c.version.desc(), twins.c.version.desc(), twins.c.deck).limit(1)
        if not (found := self._db.execute(newest).first()):
            return Outline()
        theirs, ours = (read_deck_version(stored).slides for stored in found[1:])
        return self._newest[found[0]].outline.renumbered(dict(zip(theirs, ours, strict=True)))

    def _write(self, deck: int, version: int, new: StoredOutline) -> None:
        outline, sections = map(msgspec.json.encode, new)
        # Equal outlines may differ in the order of their units, which the bytes show.
        if deck not in self._newest or (outline, sections) != tuple(
            map(msgspec.json.encode, self._newest[deck])
        ):
            upsert(self._db, outlines, deck=deck, version=version, outline=outline, sections=sections)
            self._newest[deck] = new
