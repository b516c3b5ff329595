"""Stores a draft as its course's next version."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, insert, select, update

from lector.connector.pipeline.refresh.course_rows import deck_numbers
from lector.connector.pipeline.refresh.model_process import ModelConfig
from lector.connector.pipeline.refresh.outlines import OutlineWriter
from lector.connector.pipeline.refresh.slide_ids import SlideIds
from lector.connector.pipeline.refresh.version_plan import DraftVersion, content
from lector.connector.store import bulk
from lector.connector.store.course_cache import read_deck_version
from lector.connector.store.database import now_us, upsert
from lector.connector.store.deck_texts import DeckText, save_text
from lector.connector.store.rows import Row
from lector.connector.store.schema.courses import courses, decks, editions, topics, versions
from lector.scoring.matrix import Topic, Weights
from lector.scoring.reading.versions import DeckCapabilities, DeckVersion


class _NewTopic(Row, frozen=True):
    course: int
    key: str
    phrase: str
    language: str
    newest_phrase: str


def save_version(db: Connection, course: int, draft: DraftVersion, config: ModelConfig) -> bool:
    """Store a draft whose decks have their rows. Returns True if its decks differ from the last version's."""
    last = db.execute(select(versions).filter_by(course=course).order_by(versions.c.number.desc())).first()
    number = last.number + 1 if last else 1
    ids, outlines, cuts = deck_numbers(db, course), OutlineWriter(db, course), draft.units
    if draft.topics is not None and draft.weights is not None:
        ranking, weights = _with_topic_numbers(db, course, draft.topics, draft.weights)
        if last and last.recipe != config.text():
            apply_spellings(db, course)
    else:
        assert last
        ranking = last.topics
        weights = {key: twin_weights(db, course, last.number, deck) for key, deck in draft.numbered.items()}
        cuts = {
            key: tuple(outlines.last_cut(ids[key], last.number, deck.text.digest()))
            for key, deck in draft.numbered.items()
        }
    for key, deck in draft.numbered.items():
        save_deck_version(db, ids[key], number, deck, weights[key])
        outlines.save(ids[key], number, cuts.get(key, ()), deck.numbers, draft.step.decks[key].sections)
        db.execute(
            update(decks)
            .filter_by(id=ids[key])
            .where(decks.c.last_slide < deck.last_slide)
            .values(last_slide=deck.last_slide)
        )
    by_deck = {ids[key]: _capabilities(deck.text) for key, deck in draft.numbered.items()}
    capabilities = msgspec.json.encode(dict(sorted(by_deck.items())))
    db.execute(
        insert(versions).values(
            course=course,
            number=number,
            start_us=draft.step.start_us,
            built_us=now_us(db),
            calendar=msgspec.json.encode(draft.step.calendar),
            holdings=capabilities,
            content=content(draft.step),
            recipe=config.text(),
            method=config.options.method,
            topics=ranking,
        )
    )
    db.execute(update(courses).filter_by(id=course).values(version=number))
    return not last or last.holdings != capabilities


def apply_spellings(db: Connection, course: int) -> None:
    db.execute(update(topics).filter_by(course=course).values(phrase=topics.c.newest_phrase))


def save_deck_version(
    db: Connection, deck: int, version: int, of: SlideIds, weights: dict[int, Weights]
) -> None:
    labelled = {label: ns for (label, _), ns in zip(of.text.revisions, of.numbers, strict=True) if label}
    deck_version = DeckVersion(of.numbers[-1], weights, of.text.page_ids, labelled)
    upsert(
        db,
        editions,
        deck=deck,
        version=version,
        text=save_text(db, of.text),
        edition=msgspec.json.encode(deck_version),
    )


def twin_weights(db: Connection, course: int, version: int, deck: SlideIds) -> dict[int, Weights]:
    """Return the weights that this version gives a deck with the same text, if it has one."""
    query = select(editions.c.edition).join(decks, decks.c.id == editions.c.deck)
    found = query.where(
        decks.c.course == course, editions.c.version == version, editions.c.text == deck.text.digest()
    )
    if not (stored := db.scalar(found.order_by(decks.c.id).limit(1))):
        return {}
    twin = read_deck_version(stored)
    return {
        ours: twin.weights[theirs]
        for (label, _), numbers in zip(deck.text.revisions, deck.numbers, strict=True)
        for ours, theirs in zip(numbers, twin.revisions.get(label, twin.slides), strict=True)
        if theirs in twin.weights
    }


def _with_topic_numbers(
    db: Connection, course: int, found: Sequence[Topic], weights: Mapping[str, Mapping[int, Weights]]
) -> tuple[list[Any], dict[str, dict[int, Weights]]]:
    rows = [_NewTopic(course, topic.key, topic.phrase, topic.language, topic.phrase) for topic in found]
    respell = {topics.c.newest_phrase: bulk.excluded(topics.c.phrase)}
    bulk.upsert(db, topics, rows, key=[topics.c.course, topics.c.key], changes=respell)
    by_key = {
        row.key: row.id for row in db.execute(select(topics.c.key, topics.c.id).filter_by(course=course))
    }
    numbers = [by_key[topic.key] for topic in found]
    ranking = [[by_key[topic.key], topic.score, topic.spellings] for topic in found]
    return ranking, {
        key: {slide: tuple((numbers[index], share) for index, share in row) for slide, row in deck.items()}
        for key, deck in weights.items()
    }


def _capabilities(text: DeckText) -> DeckCapabilities:
    labels = tuple(label for label, _ in text.revisions if label)
    return DeckCapabilities(any(slides for _, slides in text.revisions), bool(text.page_ids), labels)
