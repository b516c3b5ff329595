"""What the commands that work on a store share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import select

from lector.adapters.materials.base import CourseSource
from lector.adapters.sinks.file import FileSink
from lector.connector.cli import batch
from lector.connector.cli.output import say
from lector.connector.config.loader import load_settings
from lector.connector.config.settings import Settings
from lector.connector.pipeline.batch import BatchRunner
from lector.connector.pipeline.ingest.files import records_in
from lector.connector.pipeline.ingest.stage import IngestCounts
from lector.connector.pipeline.refresh.stage import RefreshFailure
from lector.connector.pipeline.refresh.update import CourseUpdate
from lector.connector.pipeline.sinks import configured_sinks
from lector.connector.store.database import Store
from lector.connector.store.migrate import open_store
from lector.connector.store.queries.status import sink_states
from lector.connector.store.queries.unmatched import unmatched_reading
from lector.connector.store.schema.outbox import sinks
from lector.connector.store.shared_state import SharedValue, shared_value
from lector.scoring.errors import LectorError
from lector.scoring.plurals import counted
from lector.scoring.progress import Progress

_NAMED = 3


@contextmanager
def opened(db: str | None, config: Path | None, *, create: bool = False) -> Iterator[tuple[Store, Settings]]:
    settings = load_settings(config)
    with open_store(settings.database(db), create=create) as store:
        yield store, settings


def process(
    store: Store,
    settings: Settings,
    source: CourseSource,
    logs: Sequence[Path],
    out: Path | None,
    progress: Progress,
) -> None:
    """One course and its files of reading, through the four stages."""
    runner = BatchRunner(store, settings, progress)
    if runner.apply_settings():
        say("The new reading rule counts from now; `lector restate --rule` applies it to the past.")
    problems = say_updates(runner.refresh([source]))
    if not problems:
        zone = source.listing().course.calendar.time_zone
        say_tally(runner.ingest(records_in(logs, settings, zone, problems)))
        finish(runner, out)
    if problems:
        raise LectorError("\n".join(problems))


def say_updates(results: Sequence[CourseUpdate | RefreshFailure]) -> list[str]:
    """Returns the failures."""
    for update in results:
        if isinstance(update, CourseUpdate):
            for warning in update.warnings:
                say(f"Warning: {warning}")
            if update.resettled:
                say(f"New settings of {update.course} count from now; `lector restate` applies them earlier.")
            if update.rezoned:
                say("A CSV row read under both zones counts once, at the earlier of its two times.")
    return [f"{result.origin}: {result.error}" for result in results if isinstance(result, RefreshFailure)]


def say_tally(counts: IngestCounts) -> None:
    say(
        f"Took {counted(counts.reading, 'reading event')}, {counted(counts.other, 'other event')} "
        f"and {counted(counts.voids, 'void')}; "
        f"{counts.rejected:,} rejected{' (see `lector export rejected`)' * bool(counts.rejected)}."
    )
    if counts.too_old:
        say(f"Warning: {counts.too_old:,} events were too old: their days are sealed.")


def finish(runner: BatchRunner, out: Path | None) -> None:
    """Derive, append the new statements to `out`, and say how things stand."""
    made = runner.derive()
    if out is None:
        say(f"Made {made:,} statements.")
    else:
        say(f"Wrote {runner.publish(FileSink(out, name='out')):,} statements to {out}.")
        if not out.exists():
            out.parent.mkdir(parents=True, exist_ok=True)
            out.touch()
    _say_what_waits(runner.store)


def _say_what_waits(store: Store) -> None:
    with store.read() as db:
        waiting, hold = unmatched_reading(db), shared_value(db, SharedValue.PUBLISHING_PAUSED)
    if hold:
        say(f"Warning: no statements are made while {hold}.")
    if waiting:
        named = ", ".join(one.material for one in waiting[:_NAMED])
        more = f" and {len(waiting) - _NAMED} more" * (len(waiting) > _NAMED)
        seconds = sum(one.seconds for one in waiting)
        say(
            f"Warning: {seconds:,.0f} s of reading wait for a deck: {named}{more}. `lector status` tells why."
        )


def send_on(runner: BatchRunner, out: Path | None) -> None:
    """Only to sinks that the store has had before: `--db` may name another store than the settings'."""
    batch.finish(runner, out)
    with runner.store.read() as db:
        known = db.scalars(select(sinks.c.name)).all()
    problems = []
    for sink in (sink for sink in configured_sinks(runner.settings) if sink.name in known):
        try:
            say(f"Sent {runner.publish(sink):,} statements to the {sink.name} sink.")
        except LectorError as error:
            problems.append(f"{error} The statements wait in the outbox.")
    with runner.store.read() as db:
        for state in sink_states(db):
            if state.queued:
                say(f"{state.queued:,} statements are still queued for the {state.name} sink.")
            if state.refused:
                say(f"The {state.name} sink has refused {state.refused:,} (see `lector export refused`).")
    if problems:
        raise LectorError("\n".join(problems))
