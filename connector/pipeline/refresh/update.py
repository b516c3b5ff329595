"""Brings one course up to date. The slow work is done outside any transaction."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection, func, select

from lector.adapters.documents.limits import DeckLimits, UnreadableDeck
from lector.adapters.documents.pages.content import DeckContent, content_of
from lector.adapters.materials.base import DeckFile, Listing
from lector.adapters.materials.files import fingerprint
from lector.connector.config.settings import Settings
from lector.connector.pipeline.refresh import course_rows, scans
from lector.connector.pipeline.refresh.first_units import add_first_units
from lector.connector.pipeline.refresh.model_process import Model, ModelConfig
from lector.connector.pipeline.refresh.scans import Scan
from lector.connector.pipeline.refresh.slide_ids import last_numbered, number
from lector.connector.pipeline.refresh.snapshot import (
    CourseSnapshot,
    ParsedDeck,
    is_same_file,
    load_snapshot,
    never_converted,
    parse,
)
from lector.connector.pipeline.refresh.version_plan import (
    DraftVersion,
    PlannedVersion,
    model_input,
    plan,
    weigh,
)
from lector.connector.pipeline.refresh.versions import save_version
from lector.connector.store.database import Store
from lector.connector.store.deck_files import recorded_keys, save_files
from lector.connector.store.schema.courses import courses
from lector.connector.store.schema.times import slide_times
from lector.connector.store.shared_state import SharedCounter, advance
from lector.scoring.progress import Progress
from lector.scoring.reading.events import DAY
from lector.scoring.slides import Deck
from lector.scoring.topic_choices import TopicChoices
from lector.scoring.topics.languages import language_warnings
from lector.scoring.units.choices import problems


@dataclass(frozen=True, slots=True)
class CourseUpdate:
    """The result of updating a course. `resettled` says that its settings changed, and count from now on."""

    course: str
    version: int
    new_versions: int
    resettled: bool
    rezoned: bool
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Updater:
    """Updates a course, under its job lock. `live` is for the service, which knows when it last scanned."""

    store: Store
    settings: Settings
    model: Model
    progress: Progress
    live: bool

    def update(self, scan: Scan) -> CourseUpdate:
        """Store the changes that a scan found. If it raises LectorError, it has changed nothing."""
        listing, course = scan.listing, scan.listing.course
        with self.store.read() as db:
            row = db.execute(select(courses).filter_by(iri=course.id)).first()
        known, version = (row.id, row.version) if row else (None, 0)
        if known:
            add_first_units(self.store, self.settings, self.model, known, listing.decks)
        with self.store.read() as db:
            old = load_snapshot(db, row.id, row.version) if row else None
            floor_us = (scans.last_seen_us if self.live else _newest_reading_us)(db, known or 0)
            recorded = recorded_keys(db, known or 0)
        choices = joined(course.topics, TopicChoices.model_validate((row and row.teacher_choices) or {}))
        config = ModelConfig(self.settings.model, choices, course.language)
        had = old.decks if old else {}
        stamps = {file.key: _stamp(file.path) for file in listing.decks}
        parsed = parse(listing.decks, had, self.settings.decks, self.settings.cache_dir, self.progress)
        unrecorded = [
            file
            for file in listing.decks
            if file.key not in recorded or parsed[file.key] != had.get(file.key)
        ]
        contents = _contents(unrecorded, stamps, self.settings.decks)
        warnings = (*listing.warnings, *(deck.warning for deck in parsed.values() if deck.warning))
        warnings += tuple(
            f"{file.name} {problem}"
            for file in listing.decks
            for problem in dict.fromkeys(
                problems(parsed[file.key].text.slides, choices.units.get(file.key, ()))
            )
        )
        texts = (Deck(file.name, parsed[file.key].text.slides) for file in listing.decks)
        warnings += tuple(language_warnings(texts, course.language))
        left_out = never_converted(listing.decks, parsed, had)
        listing = replace(listing, decks=tuple(file for file in listing.decks if file.key not in left_out))
        parsed = {file.key: parsed[file.key] for file in listing.decks}
        new = PlannedVersion(scan.time_us if old else 0, course.calendar, parsed)
        # An unchanged file that is now parsed differently is new from this scan on.
        same = {key for key, deck in parsed.items() if is_same_file(had.get(key), deck)}
        modified_us = {
            file.key: scan.time_us if file.key in same else file.modified_us for file in listing.decks
        }
        steps = plan(old, new, config.text(), modified_us, floor_us) if old else [new]
        headings = {file.key: file.headings for file in listing.decks}
        drafts = list(self._drafts(known, old, steps, config, same, headings))
        with self.store.write(exclusive=True) as db:
            saved = _save(db, known, listing, parsed, drafts, config)
            save_files(db, saved, contents)
            if previous := scans.save_scan(db, scan, saved, warnings):
                course_rows.end_before(db, previous, course.calendar.first_day)
                advance(db, SharedCounter.CACHE_EPOCH)
            if not course_rows.save_access(db, saved, listing):
                scans.expire(db, saved)
                advance(db, SharedCounter.MATERIALS_CHANGED)
        resettled = old is not None and (old.calendar, old.config) != (course.calendar, config.text())
        rezoned = old is not None and old.calendar.time_zone != course.calendar.time_zone
        return CourseUpdate(course.id, version + len(drafts), len(drafts), resettled, rezoned, warnings)

    def _drafts(
        self,
        course: int | None,
        old: CourseSnapshot | None,
        steps: Sequence[PlannedVersion],
        config: ModelConfig,
        same_files: set[str],
        headings: Mapping[str, tuple[str, ...]],
    ) -> Iterator[DraftVersion]:
        weighed = model_input(old.decks, config) if old and old.config == config.text() else None
        for step in steps:
            # A deck changes in one step at most, so the store always holds what came before.
            with self.store.read() as db:
                before = {
                    key: last_numbered(db, course or 0, key, one.text) for key, one in step.decks.items()
                }
            numbered = {
                key: number(deck.text, before[key], key in same_files) for key, deck in step.decks.items()
            }
            given = model_input(step.decks, config)
            yield (
                DraftVersion(step, numbered)
                if given == weighed
                else weigh(step, numbered, self.model, config, headings)
            )
            weighed = given


def _stamp(path: Path) -> str | None:
    with suppress(OSError):
        return fingerprint(path)[0]
    return None


def _contents(
    files: Sequence[DeckFile], stamps: Mapping[str, str | None], limits: DeckLimits
) -> dict[str, DeckContent]:
    """Identify files by their content. One that has changed since its stamp waits for the next scan."""
    found = {}
    for file in files:
        with suppress(UnreadableDeck):
            content = content_of(file.path, limits)
            if _stamp(file.path) == stamps[file.key]:
                found[file.key] = content
    return found


def _save(
    db: Connection,
    known: int | None,
    listing: Listing,
    parsed: Mapping[str, ParsedDeck],
    drafts: Sequence[DraftVersion],
    config: ModelConfig,
) -> int:
    before = course_rows.match_keys(db, known) if known else course_rows.MatchKeys()
    course = course_rows.save_course(db, known, listing.course)
    course_rows.save_decks(db, course, listing, parsed)
    had = course_rows.deck_texts(db, course)
    decks_changed = [save_version(db, course, draft, config) for draft in drafts]
    keys = course_rows.match_keys(db, course)
    # After a restore, reading may have come back before the text that it names.
    new_texts = (text for _, text in course_rows.deck_texts(db, course) - had)
    if keys != before or any(decks_changed) or course_rows.is_named_by_reading(db, new_texts):
        course_rows.mark_reading(db, course, keys, before)
    elif drafts:
        course_rows.mark_reading(db, course, keys, from_day=drafts[0].step.start_us // DAY)
    if drafts or keys != before:
        advance(db, SharedCounter.CACHE_EPOCH)
    return course


def joined(own: TopicChoices, teachers: TopicChoices) -> TopicChoices:
    """Combine the topic choices of a course's settings with the teacher's, which win."""
    return TopicChoices(
        pin=(*(phrase for phrase in own.pin if phrase not in teachers.hide), *teachers.pin),
        hide=(*(phrase for phrase in own.hide if phrase not in teachers.pin), *teachers.hide),
        merge=(*own.merge, *teachers.merge),
        units={
            deck: (*own.units.get(deck, ()), *teachers.units.get(deck, ()))
            for deck in sorted({*own.units, *teachers.units})
        },
    )


def _newest_reading_us(db: Connection, course: int) -> int:
    last_day = db.scalar(select(func.max(slide_times.c.day)).filter_by(course=course)) or 0
    newest = select(func.max(slide_times.c.end_us)).filter_by(course=course)
    return db.scalar(newest.where(slide_times.c.day >= last_day - 1)) or 0
