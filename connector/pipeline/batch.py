"""Runs each stage once, to its end, for the commands that work without the service."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from lector.adapters.materials.base import CourseSource
from lector.adapters.parsed_records import FileWarning, ParsedRecord
from lector.adapters.sinks.base import Sink
from lector.connector.config.settings import Settings
from lector.connector.pipeline.aliases import apply_aliases
from lector.connector.pipeline.derive.stage import derive
from lector.connector.pipeline.ingest.stage import IngestCounts, batches, ingest
from lector.connector.pipeline.input_warnings import save_file_warnings
from lector.connector.pipeline.publish import publish
from lector.connector.pipeline.quizzes import match_new_questions
from lector.connector.pipeline.refresh.model_process import ModelProcess
from lector.connector.pipeline.refresh.stage import Refresher, RefreshFailure
from lector.connector.pipeline.refresh.update import CourseUpdate, Updater
from lector.connector.pipeline.rematch import rematch_followed
from lector.connector.pipeline.statements.stage import build_statements
from lector.connector.store.activity_setting import save_keeping
from lector.connector.store.checkpoints import Checkpoint
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.database import Store
from lector.connector.store.outbox import register_sinks
from lector.connector.store.queries.status import backlog
from lector.connector.store.rule_history import save_rule
from lector.scoring.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class BatchRunner:
    """Runs the stages on one store. Every step may be interrupted and repeated."""

    store: Store
    settings: Settings
    progress: Progress = silent
    notify: Callable[[str], object] = lambda _: None
    """Receives the messages for the person who runs the job."""

    def apply_settings(self) -> bool:
        """Store the settings that workers share, and return whether the reading rule replaces another."""
        apply_aliases(self.store, self.settings)
        save_keeping(self.store, self.settings.activity.keep)
        return save_rule(self.store, self.settings.reading)

    def refresh(self, sources: Sequence[CourseSource]) -> list[CourseUpdate | RefreshFailure]:
        model = ModelProcess(self.settings.cache_dir, self.progress)
        updater = Updater(self.store, self.settings, model, self.progress, live=False)
        try:
            return list(filter(None, Refresher(updater).refresh(sources, forced=True)))
        finally:
            model.stop()

    def match_questions(self) -> list[str]:
        """Match new quiz questions to units and topics, and return the problems."""
        model = ModelProcess(self.settings.cache_dir, self.progress)
        try:
            return list(filter(None, match_new_questions(self.store, self.settings.model, model.match)))
        finally:
            model.stop()

    def ingest(self, records: Iterable[ParsedRecord], source: str = "files") -> IngestCounts:
        counts = IngestCounts()
        for batch in batches(records):
            counts += ingest(self.store, batch, Checkpoint(source))
            self._warn([record.text for record in batch if type(record) is FileWarning])
            self.progress("Events", counts.reading + counts.other, 0)
        return counts

    def derive(self) -> None:
        """Bring the slide times and topic times of every dirty day up to date."""
        rematch_followed(self.store)
        with self.store.read() as db:
            days = backlog(db).days_to_derive
        self._count("Learner-days", derive(self.store, CourseCache(), self.settings.statements), days)

    def build_statements(self) -> int:
        """Put every changed total into the outbox, and return how many statements that made."""
        made = build_statements(self.store, CourseCache(), self.settings.statements, everything=True)
        return self._count("Statements", made)

    def publish(self, sink: Sink) -> int:
        """Send the outbox to a sink, and return how many statements it took. Raises SinkUnavailable."""
        register_sinks(self.store, [sink.name])
        with closing(sink):
            taken = (len(sent.batch) - len(sent.refused) for sent in publish(self.store, sink))
            return self._count("Sent", taken)

    def _warn(self, warnings: list[str]) -> None:
        if warnings:
            save_file_warnings(self.store, warnings)
        for warning in warnings:
            self.notify(f"Warning: {warning}")

    def _count(self, step: str, amounts: Iterator[int], total: int = 0) -> int:
        done = 0
        for amount in amounts:
            done += amount
            self.progress(step, done, total)
        return done
