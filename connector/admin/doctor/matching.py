"""Checks how the sample's reading matches the courses' decks and pages."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.sandbox import read_decks
from lector.adapters.materials.base import markdown_tools
from lector.adapters.parsed_records import FileView
from lector.connector.admin.doctor.findings import Finding, share
from lector.connector.admin.doctor.materials import Materials
from lector.connector.admin.doctor.sample import Sample
from lector.connector.store.queries.unmatched import why_unmatched
from lector.scoring.reading.events import OTHER, SECOND, Event, Material
from lector.scoring.reading.matching import DeckIndex, is_other_course, material_name
from lector.scoring.reading.rule import Rule, visits

_NAMED = 10


@dataclass(slots=True)
class MatchReport:
    """The sample's reading events, by deck number where one deck matches, and else by material."""

    matched: dict[int, list[Event]] = field(default_factory=lambda: defaultdict(list))
    unmatched: dict[Material, list[Event]] = field(default_factory=lambda: defaultdict(list))
    views: list[FileView] = field(default_factory=list)


def match_sample(sample: Sample, index: DeckIndex) -> MatchReport:
    report = MatchReport()
    for events in sample.by_learner.values():
        for event in events:
            if isinstance(event, FileView):
                report.views.append(event)
            elif event.material and event.operation != OTHER:
                matches, _ = index.match(event.material, event.time_us)
                if len(matches) == 1:
                    report.matched[matches[0].deck.number].append(event)
                else:
                    report.unmatched[event.material].append(event)
    return report


def check_matches(report: MatchReport, materials: Materials, index: DeckIndex) -> Iterator[Finding]:
    matched, unmatched = (sum(map(len, events.values())) for events in (report.matched, report.unmatched))
    if matched + unmatched:
        text = f"{share(matched, matched + unmatched)} of the reading matches a deck"
        text += f"; {len(report.unmatched):,} materials do not" * bool(unmatched)
        yield Finding("warning" if unmatched else "ok", "Decks", text)
    for material, events in sorted(report.unmatched.items(), key=lambda item: -len(item[1]))[:_NAMED]:
        reason, decks = why_unmatched(index, material, events[0].time_us)
        text = f"{material.id} ({len(events):,} events): {reason}"
        if decks:
            text += ". Candidates: " + ", ".join(
                f"{deck.name} in {deck.course.ids[0]}" for deck in decks[:_NAMED]
            )
        yield Finding("warning", "Unmatched", text, suggested_settings(material, events, materials, index))


def check_pages(report: MatchReport, materials: Materials, limits: DeckLimits) -> Iterator[Finding]:
    files = {number: materials.files[number] for number in report.matched}
    paths = list({path for file in files.values() for path in file.paths})
    read = dict(zip(paths, read_decks(paths, limits, tools=markdown_tools(files.values())), strict=True))
    findings = [Finding("warning", "Deck", deck.warning) for deck in read.values() if deck.warning]
    for number, file in files.items():
        beyond: Counter[int] = Counter()
        for event in report.matched[number]:
            assert event.material
            last = len(read[dict(file.revisions).get(event.material.revision, file.path)].slides)
            pages = file.page_ids if event.material.pages_by_id else range(1, last + 1)
            # A reader may log a turn beyond the last page, and stay where it is.
            page = event.shown if event.left is None else event.left
            if last and page is not None and page not in pages:
                beyond[page] += 1
        if beyond:
            span = f"pages {min(beyond)} to {max(beyond)}"
            text = f"{beyond.total():,} events lie past the end of {file.name}, on {span}"
            findings.append(Finding("warning", "Pages", f"{text}; is the file the one that students read?"))
    yield from findings or [Finding("ok", "Pages", "none lies past its deck's end")] * bool(files)


def check_pageless_time(sample: Sample, rule: Rule) -> Iterator[Finding]:
    seconds: dict[bool, float] = {False: 0, True: 0}
    for events in sample.by_learner.values():
        for visit in visits(events, rule):
            seconds[visit.page is None] += (visit.end_us - visit.start_us) / SECOND
    if total := sum(seconds.values()):
        pageless = f"{seconds[True]:,.0f} s ({share(seconds[True], total)})"
        text = f"{total:,.0f} s of reading; no page could be given {pageless}"
        yield Finding("warning" if seconds[True] > total / 10 else "ok", "Time", text)


def suggested_settings(
    material: Material, events: list[Event], materials: Materials, index: DeckIndex
) -> tuple[str, ...]:
    """Suggest settings for the first candidate deck. Capitals mark what cannot be guessed."""
    by_id, by_name = index.candidates(material)
    in_course = [deck for deck in materials.decks if material.course in deck.course.ids]
    if not (candidates := by_id or by_name):
        pool = in_course or materials.decks
        close = get_close_matches(material_name(material.id), [deck.name for deck in pool], n=1)
        deck = next((deck for deck in pool if deck.name in close), None)
        courses = {one.course.ids[0] for one in ([deck] if deck else pool)}
        named = courses.pop() if len(courses) == 1 else "THE COURSE'S ID"
        return _table(named, "decks", deck.name if deck else "THE DECK'S FILE NAME"), _ids(material.id)
    course = candidates[0].course
    if not by_id and all(is_other_course(material.course, deck.course.ids) for deck in candidates):
        return ()  # Giving its id to one of these courses would count strangers there.
    if material.course and not any(material.course in deck.course.ids for deck in candidates):
        return _table(course.ids[0]), _ids(material.course)
    days = [course.calendar.day_of(event.time_us) for event in events]
    if not all(course.calendar.runs_at(event.time_us) for event in events) and len(candidates) == 1:
        first, last = course.calendar.first_day, course.calendar.last_day
        span: Mapping[str, object] = {
            "first_day": first and min(first, *days),
            "last_day": last and max(last, *days),
        }
        return _table(course.ids[0]), *(f"{key} = {day}" for key, day in span.items() if day)
    if len(candidates) > 1 and not by_id:
        return _table(course.ids[0], "decks", candidates[0].name), _ids(material.id)
    return ()


def _table(course: str, *deck: str) -> str:
    keys = [_quoted(course), *deck[:1], *map(_quoted, deck[1:])]
    return f"[materials.overrides.{'.'.join(keys)}]"


def _ids(name: str) -> str:
    return f"ids = [{_quoted(name)}]"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
