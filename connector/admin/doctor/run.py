"""Runs every check, in the order in which things must work."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from lector.connector.admin.doctor import matching
from lector.connector.admin.doctor.connections import check_connections
from lector.connector.admin.doctor.findings import Finding
from lector.connector.admin.doctor.materials import Materials, check_materials
from lector.connector.admin.doctor.roster import check_roster
from lector.connector.admin.doctor.sample import Sample, check_dialects, check_sense, take_sample
from lector.connector.config.settings import Settings
from lector.connector.pipeline.aliases import aliases_of
from lector.connector.pipeline.refresh.course_sources import CourseSources
from lector.scoring.calendar import from_us
from lector.scoring.errors import LectorError

_SOURCES = ("Kafka", "LRS source")


def examine(
    settings: Settings, database: str, files: Sequence[Path], size: int, now_us: int
) -> Iterator[Finding]:
    failed = set()
    for finding in check_connections(settings, database):
        failed.update([finding.subject] * (finding.level == "FAILED"))
        if not (files and finding.subject == "Source"):
            yield finding
    sample = None
    if files or ((settings.kafka.servers or settings.lrs_source.url) and failed.isdisjoint(_SOURCES)):
        try:
            sample = take_sample(settings, files, size, now_us)
        except LectorError as error:
            yield Finding("FAILED", "Sample", str(error))
    materials = Materials()
    yield from _courses(settings, materials, sample or Sample(), "Moodle" in failed, now_us)
    if sample:
        yield from _reading(settings, materials, sample)


def _courses(
    settings: Settings, materials: Materials, sample: Sample, moodle_failed: bool, now_us: int
) -> Iterator[Finding]:
    named = {
        event.material.course for events in sample.by_learner.values() for event in events if event.material
    }
    if moodle_failed:
        settings = settings.model_copy(update={"moodle": type(settings.moodle)()})
    with closing(CourseSources(settings)) as course_sources:
        sources, problems = course_sources.discover()
        yield from (Finding("FAILED", "Courses", problem) for problem in problems)
        if sources or not (problems or moodle_failed):
            yield from check_materials(materials, sources, settings.moodle.url, named, from_us(now_us).date())


def _reading(settings: Settings, materials: Materials, sample: Sample) -> Iterator[Finding]:
    index = materials.index()
    report = matching.match_sample(sample, index)
    yield from check_dialects(sample)
    yield from matching.check_matches(report, materials, index)
    yield from matching.check_pages(report, materials, settings.decks)
    yield from check_sense(sample, settings.reading.idle_limit_us)
    yield from matching.check_pageless_time(sample, settings.reading)
    with suppress(LectorError):  # An alias file that cannot be read has been reported.
        yield from check_roster(report, materials, aliases_of(settings), settings.learners.same_home_pages)
