"""Runs every check, in the order in which things must work."""

from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext, suppress
from pathlib import Path

from lector.connector.admin.doctor import matching
from lector.connector.admin.doctor.activity import check_activity
from lector.connector.admin.doctor.connections import check_connections
from lector.connector.admin.doctor.findings import Finding
from lector.connector.admin.doctor.installation import check_libraries, check_tesseract
from lector.connector.admin.doctor.libreoffice import check_libreoffice
from lector.connector.admin.doctor.lti import check_lti
from lector.connector.admin.doctor.materials import Materials, check_materials, check_timetable
from lector.connector.admin.doctor.roster import check_roster
from lector.connector.admin.doctor.sample import Sample, check_dialects, check_sense, take_sample
from lector.connector.admin.doctor.usernames import check_usernames
from lector.connector.admin.doctor.withheld import check_functions, check_withheld
from lector.connector.config.settings import Settings
from lector.connector.pipeline.aliases import aliases_of
from lector.connector.pipeline.refresh.course_sources import CourseSources
from lector.connector.store.database import Store
from lector.connector.store.migrate import known_schemas, schema_version
from lector.scoring.calendar import from_us
from lector.scoring.errors import LectorError

_SOURCES = ("Kafka", "LRS source")


def examine(
    settings: Settings, database: str, files: Sequence[Path], size: int, now_us: int
) -> Iterator[Finding]:
    if broken := list(check_libraries()):
        yield from broken  # The other checks may need them.
        return
    failed = set()
    for finding in check_connections(settings, database):
        failed.update([finding.subject] * (finding.level == "FAILED"))
        if not (files and finding.subject == "Source"):
            yield finding
    with Store(database) if "Store" not in failed else nullcontext() as opened:
        store = opened if opened and _is_up_to_date(opened) else None
        yield from check_lti(settings, store)
        yield from check_usernames(store) if store else ()
        yield from check_activity(settings, store) if store else ()
        yield from _courses_and_reading(settings, store, failed, files, size, now_us)


def _is_up_to_date(store: Store) -> bool:
    """Say whether the store can be read as it is. A check neither makes a store nor upgrades one."""
    if store.path and not store.path.exists():
        return False
    with store.read() as db:
        return schema_version(db) == known_schemas()[-1]


def _courses_and_reading(
    settings: Settings, store: Store | None, failed: set[str], files: Sequence[Path], size: int, now_us: int
) -> Iterator[Finding]:
    sample = None
    if files or ((settings.kafka.servers or settings.lrs_source.url) and failed.isdisjoint(_SOURCES)):
        try:
            sample = take_sample(settings, files, size, now_us)
        except LectorError as error:
            yield Finding("FAILED", "Sample", str(error))
    if settings.moodle.url and "Moodle" not in failed:
        yield from check_functions(settings.moodle)
    materials = Materials()
    yield from _courses(settings, store, materials, sample or Sample(), "Moodle" in failed, now_us)
    yield check_libreoffice(materials.files, settings.decks)
    yield check_tesseract(settings.decks)
    if sample:
        yield from _reading(settings, materials, sample)


def _courses(
    settings: Settings,
    store: Store | None,
    materials: Materials,
    sample: Sample,
    moodle_failed: bool,
    now_us: int,
) -> Iterator[Finding]:
    named = {
        event.material.course for events in sample.by_learner.values() for event in events if event.material
    }
    if moodle_failed:
        settings = settings.model_copy(update={"moodle": type(settings.moodle)()})
    with closing(CourseSources(settings, store, read_only=True)) as course_sources:
        sources, problems = course_sources.discover()
        yield from (Finding("FAILED", "Courses", problem) for problem in problems)
        yield from check_materials(materials, sources, named, from_us(now_us).date())
        yield from check_timetable(materials, sources, settings.materials)
        if course_sources.moodle:
            yield from (Finding("warning", "Courses", warning) for warning in course_sources.moodle.warnings)
    yield from check_withheld(materials.files)
    if not (sources or problems or moodle_failed):
        yield _no_courses(settings)


def _no_courses(settings: Settings) -> Finding:
    if settings.web.url and settings.lti.set_up_courses and not settings.moodle.url:
        return Finding("ok", "Courses", "none yet; a teacher's first launch sets a course up")
    remedy = "set web.url for launches, or moodle.url, materials.folders or materials.roots"
    if settings.moodle.url:
        remedy = "Moodle lists none for the token; check moodle.courses and moodle.categories"
    return Finding("warning", "Courses", f"none: {remedy}")


def _reading(settings: Settings, materials: Materials, sample: Sample) -> Iterator[Finding]:
    index = materials.index()
    report = matching.match_sample(sample, index)
    yield from check_dialects(sample)
    yield from matching.check_matches(report, materials, index)
    yield from matching.check_pages(report, materials, settings.decks)
    yield from check_sense(sample, settings.reading.idle_limit_us)
    yield from matching.check_pageless_time(sample, settings.reading)
    with suppress(LectorError):  # An alias file that cannot be read has been reported.
        yield from check_roster(
            report,
            materials,
            aliases_of(settings),
            settings.learners.same_home_pages,
            settings.lti.learner == "username",
        )
