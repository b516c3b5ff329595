"""Loads the names of the topics and units that statements are about."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from lector.adapters.xapi.outgoing.topic_time import Named, Subject, topic_iri
from lector.connector.store import bulk
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.rows import Row, SeriesKey, TopicTotal
from lector.connector.store.schema.courses import courses, topics, units
from lector.scoring.topics.normalize import is_japanese

_MAIN_TOPICS = 5


class _TopicRow(Row, frozen=True):
    id: int
    course: int
    key: str
    phrase: str
    language: str


class _UnitRow(Row, frozen=True):
    id: int
    iri: str
    name: str


def subjects(
    db: Connection, cache: CourseCache, totals: Mapping[SeriesKey, TopicTotal]
) -> dict[tuple[int, int], Subject]:
    """Return what these series are about, by the `topic` of their key and their matrix version."""
    wanted = {(key.topic, total.version): key.course for key, total in totals.items()}
    taught = {(course, v): cache.unit_topics(course, v) for (_, v), course in wanted.items()}
    unit_of = {
        (topic, v): -topic if topic < 0 else taught[course, v].only_unit.get(topic, 0)
        for (topic, v), course in wanted.items()
    }
    main = {
        at: taught[course, at[1]].topics.get(unit_of[at], [])[:_MAIN_TOPICS] for at, course in wanted.items()
    }
    iris = bulk.lookup(db, courses.c.id, set(wanted.values()), courses.c.iri)
    numbers = {topic for topic, _ in wanted if topic > 0}.union(*main.values())
    named = {
        row.id: Named(topic_iri(iris[row.course], row.key), row.phrase, row.language)
        for row in bulk.select_by(db, topics.c.id, numbers, _TopicRow)
    }
    unit_rows = {row.id: row for row in bulk.select_by(db, units.c.id, set(unit_of.values()), _UnitRow)}
    found = {}
    for (topic, version), course in wanted.items():
        row, theirs = unit_rows.get(unit_of[topic, version]), [named[one] for one in main[topic, version]]
        unit = Named(row.iri, row.name, _language(row.name, theirs)) if row else None
        phrases = tuple(one.name for one in theirs) if topic < 0 else ()
        found[topic, version] = Subject(iris[course], named.get(topic), unit, phrases)
    return found


def _language(name: str, its_topics: Sequence[Named]) -> str:
    """Return the language of a unit's heaviest topic that is written in the same script as its name."""
    japanese = is_japanese(name)
    alike = (topic.language for topic in its_topics if is_japanese(topic.name) == japanese)
    return next(alike, "ja" if japanese else "en")
