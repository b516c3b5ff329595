"""Reads back the statements that each sink holds, into the table `sightings`."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice

from sqlalchemy import Connection, delete, exists, select, update

from lector.adapters.lrs.sink import LrsSink
from lector.adapters.sinks.base import Sink
from lector.adapters.xapi.outgoing.parser import Studied, Voiding, recognise
from lector.adapters.xapi.outgoing.topic_time import UNIT_PREFIX, topic_iri
from lector.connector.store import bulk, surrogate_ids
from lector.connector.store.database import Store, insert_if_absent
from lector.connector.store.days import day_number, in_class_number
from lector.connector.store.rows import Row, SeriesKey, StatementRow
from lector.connector.store.schema.courses import courses, topics, units
from lector.connector.store.schema.outbox import statements
from lector.connector.store.schema.recovery import sightings
from lector.scoring.progress import Progress
from lector.scoring.topics.normalize import topic_key

_PAGE = 1000


class FoundStatement(StatementRow, frozen=True):
    sink: str


class _FoundVoid(Row, frozen=True):
    uuid: str
    body: bytes
    sink: str
    target: str


class SinkScan:
    """Scans sinks for statements about the store's own courses: another connector may share a sink."""

    def __init__(self, store: Store, progress: Progress) -> None:
        self._store, self._progress = store, progress
        self._seen = 0
        self._topics: dict[str, int] = {}
        self.unknown_courses: set[str] = set()
        with store.write() as db:
            db.execute(delete(sightings))
            self._courses = {row.iri: row.id for row in db.execute(select(courses))}
            iris = {number: iri for iri, number in self._courses.items()}
            for row in db.execute(select(topics)):
                self._topics[topic_iri(iris[row.course], row.key)] = row.id

    def scan(self, sinks: Iterable[Sink]) -> None:
        """Record what these sinks hold. Raises LectorError for one that cannot be read."""
        # An LRS comes last, so that it is asked only for voided statements that no other sink has.
        for sink in sorted(sinks, key=lambda sink: isinstance(sink, LrsSink)):
            with closing(sink):
                self._record(sink.name, sink.read_back())
                if isinstance(sink, LrsSink):
                    # It hides what is voided, but those revisions are spent all the same.
                    self._record(sink.name, sink.read_voided(self._place_voids()))
        self._place_voids()

    def _record(self, sink: str, bodies: Iterator[bytes]) -> None:
        while page := list(islice(bodies, _PAGE)):
            found = list(filter(None, map(recognise, page)))
            voids = [
                _FoundVoid(one.id, one.body, sink, one.target) for one in found if isinstance(one, Voiding)
            ]
            studied = [one for one in found if isinstance(one, Studied)]
            self.unknown_courses |= {one.course for one in studied} - self._courses.keys()
            studied = [one for one in studied if one.course in self._courses]
            with self._store.write() as db:
                learners = surrogate_ids.learner_numbers(db, {one.learner for one in studied})
                rows = []
                for one in (one for one in studied if one.learner in learners):
                    day = (self._courses[one.course], day_number(one.day), learners[one.learner])
                    topic, in_class = self._topic(db, one), in_class_number(one.in_class)
                    rows.append(FoundStatement(one.id, one.body, *day, topic, in_class, sink))
                bulk.insert(db, sightings, voids, skip_existing=True)
                bulk.insert(db, sightings, rows, skip_existing=True)
            self._seen += len(found)
            self._progress("Statements read back", self._seen, 0)

    def _topic(self, db: Connection, one: Studied) -> int:
        """Return the series' `topic`. A matrix version since the backup may have had new topics and units."""
        if one.topic not in self._topics and one.topic.startswith(UNIT_PREFIX):
            unit = {"course": self._courses[one.course], "iri": one.topic}
            insert_if_absent(db, units, **unit, name=one.phrase)
            self._topics[one.topic] = -db.execute(select(units.c.id).filter_by(**unit)).scalar_one()
        elif one.topic not in self._topics:
            key = {"course": self._courses[one.course], "key": topic_key(one.phrase)}
            insert_if_absent(
                db, topics, **key, phrase=one.phrase, newest_phrase=one.phrase, language=one.language
            )
            self._topics[one.topic] = db.execute(select(topics.c.id).filter_by(**key)).scalar_one()
        return self._topics[one.topic]

    def _place_voids(self) -> list[str]:
        """Give each void its target's series, and return the targets that are known nowhere."""
        unplaced, targets = sightings.c.course.is_(None), sightings.alias()
        with self._store.write() as db:
            for table in (statements, targets):
                if db.scalar(select(exists().where(unplaced))):
                    change = update(sightings).where(unplaced, sightings.c.target == table.c.uuid)
                    db.execute(change.values({name: table.c[name] for name in SeriesKey.__struct_fields__}))
            return list(db.scalars(select(sightings.c.target).where(unplaced).distinct()))
