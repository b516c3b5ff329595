"""Reads back the statements that each sink holds, into the table of sightings."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from sqlalchemy import Connection, delete, exists, select, update

from lector.adapters.kafka import standalone
from lector.adapters.kafka.settings import KafkaSettings
from lector.adapters.kafka.sink import KafkaSink
from lector.adapters.lrs.client import LrsClient
from lector.adapters.lrs.sink import LrsSink
from lector.adapters.xapi.outgoing.base import VOIDED
from lector.adapters.xapi.outgoing.parser import Studied, Voiding, recognise
from lector.adapters.xapi.outgoing.topic_time import STUDIED, topic_iri
from lector.connector.config.settings import Settings
from lector.connector.store import bulk, surrogate_ids
from lector.connector.store.database import Store
from lector.connector.store.days import day_number, in_class_number
from lector.connector.store.schema import courses as catalog
from lector.connector.store.schema.outbox import statements
from lector.connector.store.schema.recovery import sightings
from lector.scoring.progress import Progress
from lector.scoring.topics.normalize import topic_key

SERIES = ("course", "day", "learner", "topic", "in_class")
_PAGE = 1000


class SinkScan:
    """Only courses that the store knows are looked at: another connector may share a sink."""

    def __init__(self, store: Store, progress: Progress) -> None:
        self._store, self._progress = store, progress
        self._seen = 0
        self._topics: dict[str, int] = {}
        self.strange_courses: set[str] = set()
        with store.write() as db:
            db.execute(delete(sightings))
            self._courses = {row.iri: row.id for row in db.execute(select(catalog.courses))}
            iris = {number: iri for iri, number in self._courses.items()}
            for row in db.execute(select(catalog.topics)):
                self._topics[topic_iri(iris[row.course], row.key)] = row.id

    def take(self, settings: Settings) -> None:
        """Raises LectorError for a sink that cannot be read."""
        if settings.kafka.output_topic:
            self._note(KafkaSink.name, _in_topic(settings.kafka))
        if settings.statements.file:
            self._note("file", _in_file(settings.statements.file))
        if settings.lrs.url:
            with closing(LrsClient(settings.lrs)) as client:
                for verb in (STUDIED, VOIDED):
                    self._note(LrsSink.name, ([r.body for r in rows] for rows in client.rows(0, verb=verb)))
                # An LRS hides what is voided, but its revisions are spent all the same.
                found = filter(None, map(client.voided, self._unplaced_targets()))
                self._note(LrsSink.name, _paged(found))
        self._unplaced_targets()

    def _note(self, sink: str, pages: Iterable[list[bytes]]) -> None:
        for page in pages:
            found = list(filter(None, map(recognise, page)))
            studied = [one for one in found if isinstance(one, Studied)]
            self.strange_courses |= {one.course for one in studied} - self._courses.keys()
            studied = [one for one in studied if one.course in self._courses]
            with self._store.write() as db:
                learners = surrogate_ids.learner_numbers(db, {one.learner for one in studied})
                rows: list[bulk.Row] = [
                    (one.id, sink, one.target, *[None] * len(SERIES), one.body)
                    for one in found
                    if isinstance(one, Voiding)
                ]
                for one in (one for one in studied if one.learner in learners):
                    cell = (self._courses[one.course], day_number(one.day), learners[one.learner])
                    topic = self._topic(db, one)
                    rows.append((one.id, sink, None, *cell, topic, in_class_number(one.in_class), one.body))
                bulk.insert(db, sightings, rows, conflict="DO NOTHING")
            self._seen += len(found)
            self._progress("Statements read back", self._seen, 0)

    def _topic(self, db: Connection, one: Studied) -> int:
        """A matrix that came and went since the backup has left topics that the store never knew."""
        if one.topic not in self._topics:
            key = (self._courses[one.course], topic_key(one.phrase))
            row, columns = (
                (*key, one.phrase, one.phrase, one.language),
                "course key phrase newest_phrase language",
            )
            bulk.insert(db, catalog.topics, [row], columns=columns, conflict="DO NOTHING")
            ((self._topics[one.topic],),) = bulk.select(db, catalog.topics, "course key", [key], columns="id")
        return self._topics[one.topic]

    def _unplaced_targets(self) -> list[str]:
        """Gives each void its target's series, and returns the targets that are known nowhere."""
        unplaced, targets = sightings.c.course.is_(None), sightings.alias()
        with self._store.write() as db:
            for table in (statements, targets):
                if db.scalar(select(exists().where(unplaced))):
                    change = update(sightings).where(unplaced, sightings.c.target == table.c.uuid)
                    db.execute(change.values({name: table.c[name] for name in SERIES}))
            return list(db.scalars(select(sightings.c.target).where(unplaced).distinct()))


def _in_topic(settings: KafkaSettings) -> Iterator[list[bytes]]:
    output = settings.model_copy(update={"topics": [settings.output_topic]})
    for batch in standalone.batches_between(
        output, standalone.first_offsets(output), standalone.end_offsets(output)
    ):
        yield [record.value for record in batch.records]


def _in_file(path: Path) -> Iterator[list[bytes]]:
    if path.is_file():
        with path.open("rb") as file:
            yield from _paged(file)


def _paged(bodies: Iterator[bytes]) -> Iterator[list[bytes]]:
    return iter(lambda: list(islice(bodies, _PAGE)), [])
