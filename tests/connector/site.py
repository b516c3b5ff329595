"""A store with course folders beside it, whose stages a test runs by hand and in its own process."""

import csv
import io
import json
import os
from collections import Counter
from datetime import datetime
from unittest.mock import patch

from sqlalchemy import select
from typer.testing import CliRunner

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.sandbox import read_decks
from lector.connector.cli.main import build_app
from lector.connector.config.settings import Settings
from lector.connector.pipeline.batch import BatchRunner
from lector.connector.pipeline.refresh.build_matrix import build_matrix
from lector.connector.pipeline.refresh.course_sources import CourseSources
from lector.connector.pipeline.refresh.stage import Refresher
from lector.connector.pipeline.refresh.update import Updater
from lector.connector.store.migrate import open_store
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.queries.times import slide_time_rows, topic_time_rows
from lector.connector.store.queries.units import course_units, unit_time_rows
from lector.connector.store.schema.outbox import statements
from lector.connector.store.statement_bodies import bodies
from lector.scoring.calendar import to_us
from lector.scoring.progress import silent
from lector.scoring.reading.events import CLOSE, MOVE, OPEN, SECOND, Event, Material

HOME = "https://lms.example.org"
EXTENSION = "urn:lector:extension:"
VOIDED = "http://adlnet.gov/expapi/verbs/voided"


def at(text):
    """Microseconds of an ISO time; UTC unless it says otherwise."""
    moment = datetime.fromisoformat(text)
    return to_us(moment if moment.tzinfo else datetime.fromisoformat(f"{moment.isoformat()}Z"))


def sitting(name, deck, start, seconds, *, course="", revision="", material=None):
    """The events of a learner who reads pages 1, 2, … for these seconds each."""
    learner = f"account {HOME} {name}"
    material = Material(material or f"https://r.example.org/{deck}", course, revision)
    time_us = at(start) if isinstance(start, str) else start
    events = [Event(learner, time_us, OPEN, material, None, 1)]
    for page, dwell in enumerate(seconds, 1):
        time_us += round(dwell * SECOND)
        last = page == len(seconds)
        events.append(
            Event(learner, time_us, CLOSE if last else MOVE, material, page, None if last else page + 1)
        )
    return events


def markdown_parsed_here():
    """Let a refresh parse Markdown in this process, since starting a child costs more than most tests."""

    def read(paths, limits, progress=silent, tools=None, **more):
        if limits == DeckLimits() and all(path.suffix == ".md" for path in paths):
            return [read_deck(path, limits, (tools or {}).get(path)) for path in paths]
        return read_decks(paths, limits, progress, tools, **more)

    return patch("lector.connector.pipeline.refresh.snapshot.read_decks", read)


def lector(*arguments):
    """Runs a command in this process. The result has `stdout` and `stderr`; its errors are raised."""
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def told(sent):
    """From statements, by (learner, topic, day, in class): the highest revision's total, and the sum of the
    durations that are not voided. Zeros are left out."""
    voided = {one["object"]["id"] for one in sent if one["verb"]["id"] == VOIDED}
    highest, durations = {}, Counter()
    for one in sent:
        if one["verb"]["id"] != "urn:lector:verb:studied":
            continue
        context, actor = one["context"]["extensions"], one["actor"]
        (topic,) = one["object"]["definition"]["name"].values()
        learner = actor.get("account", {}).get("name") or actor.get("mbox_sha1sum") or actor["mbox"][7:]
        key = (learner, topic, context[f"{EXTENSION}day"], context.get(f"{EXTENSION}in-class"))
        step = (context[f"{EXTENSION}revision"], one["result"]["extensions"][f"{EXTENSION}total-seconds"])
        highest[key] = max(highest.get(key, step), step)
        if one["id"] not in voided:
            durations[key] += round(float(one["result"]["duration"][2:-1]) * 100)
    totals = {key: total for key, (_, total) in highest.items() if total}
    return totals, {key: hundredths / 100 for key, hundredths in durations.items() if hundredths}


class Site:
    """Every subfolder of `courses` is a course. Matrices come from `titles`, so that no model is needed."""

    def __init__(self, folder, database, **settings):
        self.folder, self.database, self.courses = folder, database, folder / "courses"
        self.courses.mkdir(parents=True, exist_ok=True)
        self.store = open_store(database, create=True)
        self.builds = 0
        self.configure(**settings)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.store.engine.dispose()

    def configure(self, **settings):
        defaults = {
            "db": self.database,
            "data_dir": self.folder / "data",
            "cache_dir": self.folder / "cache",
            "model": {"method": "titles"},
            "materials": {"roots": [self.courses]},
            "learners": {"home_page": HOME},
        }
        self.settings = Settings(**defaults | settings)
        self.runner = BatchRunner(self.store, self.settings)

    def deck(self, name, titles, *, course="c", modified=None):
        """Writes a Markdown deck with one slide for each title; an empty title gives a blank slide."""
        path = self.courses / course / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n\n---\n\n".join(title and f"# {title}" for title in titles), encoding="utf-8")
        if modified:
            os.utime(path, ns=(at(modified) * 1000,) * 2)
        return path

    def describe(self, toml, *, course="c"):
        (self.courses / course).mkdir(exist_ok=True)
        (self.courses / course / "course.toml").write_text(toml, encoding="utf-8")

    def model(self, decks, config):
        self.builds += 1
        return build_matrix(decks, config.options, choices=config.choices, language=config.language)

    def refresh(self, sources=None, *, live=False):
        self.runner.apply_settings()
        refresher = Refresher(Updater(self.store, self.settings, self.model, silent, live))
        sources = CourseSources(self.settings, self.store).discover()[0] if sources is None else sources
        return list(filter(None, refresher.refresh(sources, forced=True)))

    def process(self, *outcomes):
        """Refresh, ingest these lists of outcomes, and derive."""
        self.refresh()
        self.runner.ingest(outcome for some in outcomes for outcome in some)
        self.derive()

    def derive(self):
        """Derive and build statements, and return how many were built."""
        self.runner.derive()
        return self.runner.build_statements()

    def slide_times(self):
        """Seconds by (learner, deck, page, day, in class)."""
        return self._seconds(slide_time_rows)

    def topic_times(self):
        """Seconds by (learner, topic, day, in class); the topic of unassigned time is empty."""
        return self._seconds(topic_time_rows)

    def unit_times(self):
        """Seconds by (learner, deck, unit, day, in class)."""
        return self._seconds(unit_time_rows)

    def units(self):
        with self.store.read() as db:
            return [unit for course in all_courses(db) for unit in course_units(db, course.number)]

    def to_tell(self):
        """The times of the configured level as statements should tell them, if no two units share a name."""
        times = self.topic_times()
        if self.settings.statements.level == "unit":
            times = Counter()
            for (learner, _, *rest), seconds in self.unit_times().items():
                times[(learner, *rest)] += seconds
        rounded = {key: (round(s * SECOND) + 5000) // 10_000 / 100 for key, s in times.items()}
        return {key: seconds for key, seconds in rounded.items() if key[1] and seconds}

    def statements(self):
        with self.store.read() as db:
            rows = db.execute(select(statements).order_by(statements.c.id)).all()
            return [json.loads(body) for body in bodies(db, rows) if body]

    def _seconds(self, rows):
        totals = Counter()
        with self.store.read() as db:
            for row in [row for course in all_courses(db) for row in rows(db, course)]:
                totals[(*row[1:-3], row.day.isoformat(), row.in_class)] += row.seconds
        return dict(totals)
