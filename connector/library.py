"""The public Python surface. Every other module may change from one release to the next."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, time
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import msgspec
import pandas as pd
import tincan

from lector.adapters.bookroll import dataframe
from lector.adapters.materials.files import course_id
from lector.adapters.parsed_records import Rejected, Void
from lector.adapters.xapi import agents
from lector.adapters.xapi.outgoing.topic_time import Named, Subject, studied, topic_iri
from lector.adapters.xapi.parser import StatementParser
from lector.connector.config.clock import system_clock
from lector.connector.config.loader import load_settings
from lector.connector.offline.course_folder import CourseFolders
from lector.scoring.calendar import to_us
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.reading.events import SECOND, Event
from lector.scoring.reading.increments import EmittedTotal, hundredths, next_statement
from lector.scoring.reading.matching import deck_names, material_name
from lector.scoring.reading.rule import Rule, visits
from lector.scoring.topics.normalize import is_japanese, topic_key

__all__ = [
    "LectorError",
    "Rule",
    "UsageError",
    "matrix",
    "outline",
    "slide_times",
    "topic_statements",
    "topic_times",
    "unit_times",
]


def matrix(
    folder: str | PathLike[str],
    *,
    method: str | None = None,
    topics: Sequence[Sequence[str] | str] | None = None,
) -> pd.DataFrame:
    """Return the table of `lector matrix`, under the same settings. `topics` fixes the list of topics."""
    fixed = None if topics is None else [[one] if isinstance(one, str) else one for one in topics]
    folders = CourseFolders(load_settings().with_method(method), warn=partial(warnings.warn, stacklevel=3))
    course, decks = folders.read(Path(folder))
    found = folders.matrix(course, decks, fixed)
    return pd.DataFrame(found.rows(decks), columns=["material", "page", "topic", "weight"])


def outline(folder: str | PathLike[str], *, method: str | None = None) -> pd.DataFrame:
    """Return the table of `lector outline`, under the same settings."""
    folders = CourseFolders(load_settings().with_method(method), warn=partial(warnings.warn, stacklevel=3))
    course, decks = folders.read(Path(folder))
    rows = folders.matrix(course, decks).unit_rows(decks)
    return pd.DataFrame(rows, columns=["material", "first_page", "last_page", "unit"])


def slide_times(
    log: pd.DataFrame | Iterable[Mapping[str, Any] | tincan.Statement],
    *,
    rule: Rule = Rule(),
    jump_page: Literal["left", "shown"] = "left",
) -> pd.DataFrame:
    """Return the seconds for each learner, material and page, from a BookRoll log or xAPI statements.

    A bad row of a log raises UsageError. Statements that the service would reject give one warning.
    """
    if isinstance(log, pd.DataFrame):
        return dataframe.slide_times(log, rule=rule, jump_page=jump_page)
    totals: Counter[tuple[str, str, int]] = Counter()
    for learner, events in _events_by_learner(log, jump_page).items():
        for visit in visits(events, rule):
            if visit.page is not None:
                totals[learner, visit.material.id, visit.page] += visit.end_us - visit.start_us
    # Some ids differ only before their last segment or in their query, as those of Moodle Books do.
    uses = Counter(map(material_name, {material for _, material, _ in totals}))
    rows = [
        (agents.display(learner), name if uses[name := material_name(id)] == 1 else id, page, us / SECOND)
        for (learner, id, page), us in sorted(totals.items())
    ]
    frame = pd.DataFrame(rows, columns=["learner", "material", "page", "seconds"])
    return frame.astype({"page": "int64", "seconds": "float64"})


def topic_times(times: pd.DataFrame, weights: pd.DataFrame) -> pd.DataFrame:
    """Share out `slide_times` by a `matrix`. An empty topic is unassigned time, so no second is lost.

    Materials match decks by name, as in the service. Raises UsageError for a name that fits several.
    """
    shared = _in_decks(times, weights).merge(weights, how="left", on=["material", "page"])
    shared = shared.assign(
        topic=shared["topic"].fillna(""), seconds=shared["seconds"] * shared["weight"].fillna(1)
    )
    return shared.groupby(["learner", "topic"], as_index=False)[["seconds"]].sum()


def unit_times(times: pd.DataFrame, units: pd.DataFrame) -> pd.DataFrame:
    """Sum `slide_times` by the units of an `outline`. Time on a page that it lacks has an empty unit.

    Materials match decks as in `topic_times`. Raises UsageError if two units hold the same page.
    """
    names: dict[tuple[str, int], str] = {}
    for row in units.to_dict("records"):
        for page in range(int(row["first_page"]), int(row["last_page"]) + 1):
            if (row["material"], page) in names:
                raise UsageError(f"page {page} of {row['material']} is in two units")
            names[row["material"], page] = row["unit"]
    placed = _in_decks(times, units)
    placed = placed.assign(
        unit=[names.get(at, "") for at in zip(placed["material"], placed["page"], strict=True)]
    )
    return placed.groupby(["learner", "material", "unit"], as_index=False)[["seconds"]].sum()


def topic_statements(
    times: pd.DataFrame, *, home_page: str, course: str | None = None, day: date | str | None = None
) -> list[tincan.Statement]:
    """Turn topic times into statements in our profile, one for each series. Unassigned time is left out.

    `course` and `day` fill or replace the columns of those names. Learners that are not e-mail addresses
    are accounts at `home_page`. The same times give the same ids. Raises UsageError for a bad row.
    """
    times = times.assign(**{name: value for name, value in {"course": course, "day": day}.items() if value})
    if missing := [name for name in ("course", "learner", "topic", "day", "seconds") if name not in times]:
        raise UsageError(f"the times lack the columns {', '.join(missing)}; course and day may be arguments")
    totals: Counter[tuple[str, Subject, date, bool | None]] = Counter()
    for label, row in zip(times.index, times.to_dict("records"), strict=True):
        text = {name: "" if pd.isna(value) else str(value) for name, value in row.items()}
        # An export puts an apostrophe before text that a spreadsheet would run as a formula.
        name, phrase = (re.sub(r"^'(?= *[-=+@])", "", text[column]) for column in ("learner", "topic"))
        try:
            if not (text["course"] and 0 <= (seconds := float(row["seconds"])) < 1e9):
                raise ValueError("it needs a course, and seconds from 0 to a billion")
            language = "ja" if is_japanese(phrase) else "en"
            iri = course_id(text["course"])
            topic = Subject(iri, Named(topic_iri(iri, topic_key(phrase)), phrase, language))
            in_class = {"true": True, "false": False}.get(text.get("in_class", "").lower())
            series = (agents.parse(name, home_page), topic, date.fromisoformat(text["day"][:10]), in_class)
        except (ValueError, TypeError, agents.InvalidAgent) as error:
            raise UsageError(f"row {label}: {error}") from None
        totals[series] += round(seconds * SECOND) if phrase else 0
    made = [
        studied(*series, *next_statement(EmittedTotal(), total), matrix=1, end_us=_midnight_us(series[2]))
        for series, total_us in totals.items()
        if (total := hundredths(total_us))
    ]
    return [tincan.Statement.from_json(filled.statement(uuid)) for uuid, filled in made]


def _in_decks(times: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Replace each material of `times` by the deck of `table` that it names, if there is one."""
    decks = [(name, deck) for deck in table["material"].unique() for name in deck_names(str(deck))]
    matched = {}
    for material in times["material"].unique():
        found = [deck for name, deck in decks if name == material_name(str(material))]
        if len(found) > 1:
            raise UsageError(f"{material} fits several decks: {', '.join(found)}")
        matched[material] = found[0] if found else material
    return times.assign(material=times["material"].map(matched).astype(str))


def _midnight_us(day: date) -> int:
    return to_us(datetime.combine(day, time(), UTC))


def _events_by_learner(statements: Iterable[Any], jump_page: str) -> dict[str, list[Event]]:
    """Parse statements as the service does: voided ones go, and of those with one id the earliest stays."""
    readers = load_settings().readers
    parser, now = StatementParser(type(readers)(**dict(readers, jump_page=jump_page))), system_clock()
    records = []
    for number, one in enumerate(statements, 1):
        if not isinstance(one, Mapping | tincan.Statement):
            raise UsageError(f"statement {number} is a {type(one).__name__}, not a dict or tincan.Statement")
        try:
            body = msgspec.json.encode(dict(one)) if isinstance(one, Mapping) else one.to_json().encode()
        except (TypeError, ValueError) as error:
            raise UsageError(f"statement {number} cannot be written as JSON: {error}") from None
        records += parser.read(body, f"statement {number}", now)
    if rejected := [record for record in records if isinstance(record, Rejected)]:
        first = f"{rejected[0].source}: {rejected[0].reason}"
        warnings.warn(f"{len(rejected):,} statements cannot be used, the first being {first}", stacklevel=3)
    done = {record.target for record in records if isinstance(record, Void)}
    events = [record for record in records if isinstance(record, Event)]
    by_learner = defaultdict(list)
    for event in sorted(events, key=lambda event: (event.time_us, msgspec.json.encode(event))):
        if event.id not in done:
            by_learner[event.learner].append(event)
            done.update([event.id] if event.id else [])
    return by_learner
