"""The whole flow on the bundled sample course, read by a simulated class."""

import shutil
import tomllib
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import timedelta
from importlib.resources import as_file, files
from pathlib import Path
from random import Random

import msgspec
from pydantic import SecretStr

from lector.adapters.documents.sandbox import read_decks
from lector.adapters.materials.settings import MaterialSettings
from lector.connector.config.settings import LearnerSettings, Settings
from lector.connector.offline.simulation import (
    material_id,
    past_span,
    quiz_statements,
    write_grades,
    write_reading,
)
from lector.connector.pipeline import batch_jobs
from lector.connector.pipeline.batch import BatchRunner
from lector.connector.pipeline.ingest.files import SourceWithExtras
from lector.connector.pipeline.quizzes import set_released
from lector.connector.pipeline.refresh.course_sources import folder_source
from lector.connector.pipeline.restate import restate
from lector.connector.store.database import Store
from lector.connector.store.queries.courses import find_course
from lector.connector.store.queries.matrix import course_matrix
from lector.connector.store.queries.quizzes import course_questions
from lector.connector.store.queries.status import course_states
from lector.connector.store.queries.times import topic_time_rows
from lector.scoring.calendar import from_us
from lector.scoring.errors import UsageError
from lector.scoring.reading.events import DAY
from lector.scoring.simulation.quizzes import SimulatedQuiz
from lector.scoring.simulation.semester import simulate
from lector.scoring.simulation.students import grades_of

_MARK = ".lector-demo"
_DAYS = 28
_ACTIVE, _ENROLLED = 22, 24
_SEED = 7
_RELEASED = 3
_HOME_PAGE = "https://lms.example.org"


@dataclass(frozen=True, slots=True)
class Demo:
    """The demo's files, all in one folder."""

    folder: Path

    @property
    def course(self) -> Path:
        return self.folder / "course"

    @property
    def reading(self) -> Path:
        return self.folder / "simulated-reading.jsonl"

    @property
    def answers(self) -> Path:
        return self.folder / "simulated-quizzes.jsonl"

    @property
    def roster(self) -> Path:
        return self.folder / "simulated-roster.csv"

    @property
    def grades(self) -> Path:
        return self.folder / "simulated-grades.csv"

    @property
    def database(self) -> Path:
        return self.folder / "lector.db"

    @property
    def statements(self) -> Path:
        return self.folder / "statements.jsonl"

    def exists(self) -> bool:
        return all(path.exists() for path in (self.folder / _MARK, self.database, self.reading))

    def create(self, settings: Settings, now_us: int) -> None:
        """Write the course, now in its fifth week, and its class. Only an earlier demo is replaced."""
        if self.folder.exists() and any(self.folder.iterdir()) and not (self.folder / _MARK).exists():
            raise UsageError(f"{self.folder} holds other files; name an empty or new folder with --dir.")
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / _MARK).touch()
        for stale in (self.statements, *self.folder.glob(f"{self.database.name}*")):
            stale.unlink(missing_ok=True)
        with as_file(files("lector.connector") / "sample/course") as sample:
            shutil.copytree(sample, self.course, dirs_exist_ok=True, copy_function=shutil.copyfile)
        first = from_us(now_us).date() - timedelta(_DAYS)
        with (self.course / "course.toml").open("a", encoding="utf-8") as file:
            file.write(f"first_day = {first}\nlast_day = {first + timedelta(weeks=15)}\n\n")
            file.write(f'[[weekly]]\nday = "{first:%A}"\nstart = "9:00"\nend = "10:30"\n')
        self._simulate(settings, now_us)

    def process(self, runner: BatchRunner) -> None:
        """Count the simulated reading. If the method has changed, all reading is restated under it."""
        settings = runner.settings
        source = SourceWithExtras(folder_source(self.course, settings), settings, roster=self.roster)
        runner.notify("Finding the sample course's topics.")
        with runner.store.read() as db:
            is_new = not course_states(db)
            other_method = any(one.method not in (None, settings.model.method) for one in course_states(db))
        if other_method:
            batch_jobs.raise_if_any(batch_jobs.refresh(replace(runner, notify=lambda _: None), [source]))
            with runner.store.read() as db:
                course = find_course(db, None)
            restate(runner.store, course.number)
        batch_jobs.process(
            runner, source, [*filter(Path.exists, (self.reading, self.answers))], self.statements
        )
        if is_new:
            _release_first_quizzes(runner.store)

    def settings(self, site: Settings) -> Settings:
        """Return the demo's settings. It takes only the site's model, so that it can touch nothing real."""
        return Settings.model_construct(
            db=SecretStr(str(self.database)),
            data_dir=self.folder / "data",
            cache_dir=site.cache_dir,
            model=site.model,
            materials=MaterialSettings(folders=(self.course.absolute(),)),
            learners=LearnerSettings(home_page=_HOME_PAGE),
        )

    def _simulate(self, settings: Settings, now_us: int) -> None:
        """Write the class, its reading and its answers. Each lingers on some decks, and two never read."""
        listing = folder_source(self.course, settings).listing()
        course, decks = listing.course, read_decks([file.path for file in listing.decks])
        names = [f"s{number:02}" for number in range(1, _ENROLLED + 1)]
        rows = (f"{name},student,Group {'AB'[place % 2]}\n" for place, name in enumerate(names))
        self.roster.write_text("userid,role,group\n" + "".join(rows), encoding="utf-8")
        learners = [f"account {_HOME_PAGE} {name}" for name in names]
        write_grades(dict.fromkeys(learners, "F") | grades_of(learners[:_ACTIVE], _SEED), self.grades)
        start_us, end_us = past_span(course.calendar, None, _DAYS, now_us)
        reading = simulate(
            [(material_id(deck.name), len(deck.slides)) for deck in decks],
            learners=learners[:_ACTIVE],
            seed=_SEED,
            start_us=start_us,
            days=(end_us - start_us) / DAY,
            calendar=course.calendar,
            course=course.id,
            interest=lambda learner, deck, _: _interest(learner, deck),
        )
        write_reading(reading, self.reading, "ebook", course.calendar.time_zone)
        self.answers.write_bytes(b"".join(line + b"\n" for _, line in quiz_statements(reading, _quizzes())))


def _release_first_quizzes(store: Store) -> None:
    """Release some, so that the demo's student has results and its teacher has others left to release."""
    with store.read() as db:
        course = find_course(db, None)
        quizzes = dict.fromkeys(question.quiz for question in course_questions(db, course))
    for quiz in list(quizzes)[:_RELEASED]:
        set_released(store, course.number, quiz.number, True)


def _quizzes() -> dict[str, SimulatedQuiz]:
    listed = tomllib.loads((files("lector.connector") / "sample/quizzes.toml").read_text(encoding="utf-8"))
    return msgspec.convert(
        {deck: (quiz["name"], quiz["questions"]) for deck, quiz in listed.items()}, dict[str, SimulatedQuiz]
    )


def _interest(learner: str, deck: str) -> float:
    return Random(f"{learner} {deck}").choice((0.05, 0.6, 1, 1, 1.6))


def results(store: Store) -> tuple[list[str], dict[str, Counter[str]]]:
    """Return the topics, best first, and each learner's whole seconds on each."""
    seconds: dict[str, Counter[str]] = defaultdict(Counter)
    with store.read() as db:
        course = find_course(db, None)
        for row in topic_time_rows(db, course):
            seconds[row.learner][row.topic] += round(row.seconds)
        stored = course_matrix(db, course)
    taught = {phrase for _, _, phrase, _ in stored.matrix.rows(stored.decks)}
    topics = [topic.phrase for topic in stored.matrix.topics if topic.phrase in taught]
    return topics, dict(sorted(seconds.items()))
