"""The jobs that count reading in one go, and the steps that they share with the repair jobs."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from lector.adapters.materials.base import CourseSource
from lector.adapters.parsed_records import ParsedRecord
from lector.adapters.sinks.base import Sink
from lector.adapters.sinks.file import FileSink
from lector.connector.pipeline.batch import BatchRunner
from lector.connector.pipeline.ingest.files import records_in
from lector.connector.pipeline.ingest.stage import IngestCounts
from lector.connector.pipeline.input_warnings import course_warnings
from lector.connector.pipeline.refresh.course_sources import CourseSources
from lector.connector.pipeline.refresh.stage import RefreshFailure
from lector.connector.pipeline.refresh.update import CourseUpdate
from lector.connector.pipeline.sinks import configured_sinks
from lector.connector.store.queries.status import backlog, sink_states
from lector.connector.store.queries.unmatched import unmatched_reading
from lector.scoring.errors import LectorError
from lector.scoring.plurals import counted

_NAMED = 3


def process(runner: BatchRunner, source: CourseSource, logs: Sequence[Path], out: Path | None) -> None:
    """Count the reading of one course from files, and append the new statements to `out`."""
    if runner.apply_settings():
        runner.notify("The new reading rule counts from now; `lector restate --rule` applies it to the past.")
    problems = refresh(runner, [source])
    if not problems:
        zone = source.listing().course.calendar.time_zone
        records = records_in(logs, runner.settings, zone, problems, runner.store.clock)
        report_counts(runner, runner.ingest(records))
        derive_and_write(runner, out)
        problems += runner.match_questions()
    raise_if_any(problems)


def backfill(runner: BatchRunner, records: Iterable[ParsedRecord]) -> list[str]:
    """Count past reading for every configured course, send its statements, and return the problems."""
    runner.apply_settings()
    report_counts(runner, runner.ingest(records, "backfill"))
    with closing(CourseSources(runner.settings, runner.store)) as course_sources:
        sources, problems = course_sources.discover()
        problems += refresh(runner, sources)
    derive_and_write(runner, None)
    return problems + _send(runner, configured_sinks(runner.settings)) + runner.match_questions()


def refresh(runner: BatchRunner, sources: Sequence[CourseSource]) -> list[str]:
    """Refresh these courses, pass on their warnings, and return the failures."""
    results, notify = runner.refresh(sources), runner.notify
    for update in (result for result in results if isinstance(result, CourseUpdate)):
        for warning in update.warnings:
            notify(f"Warning: {warning}")
        if update.resettled:
            notify(f"New settings of {update.course} count from now; `lector restate` applies them earlier.")
        if update.rezoned:
            notify("A CSV row read under both zones counts once, at the earlier of its two times.")
    return [f"{result.origin}: {result.error}" for result in results if isinstance(result, RefreshFailure)]


def require_units(runner: BatchRunner) -> None:
    """Give units to the courses that an earlier release stored. Raises LectorError if one cannot get them."""
    runner.notify("Finding the units of the courses that an earlier release stored. This is done once.")
    raise_if_any(refresh(runner, []), "Its units could not be found.")


def report_counts(runner: BatchRunner, counts: IngestCounts) -> None:
    runner.notify(
        f"Took {counted(counts.reading, 'reading event')}, {counted(counts.other, 'other event')} "
        f"and {counted(counts.voids, 'void')}; "
        f"{counts.rejected:,} rejected{' (see `lector export rejected`)' * bool(counts.rejected)}."
    )
    if counts.too_old:
        runner.notify(f"Warning: {counts.too_old:,} events were too old: their days are finalised.")


def derive_and_write(runner: BatchRunner, out: Path | None) -> None:
    """Derive, build statements, append them to `out`, and warn of reading that did not count."""
    runner.derive()
    made, notify = runner.build_statements(), runner.notify
    if out is None:
        notify(f"Made {made:,} statements.")
    else:
        notify(f"Wrote {runner.publish(FileSink(out, name='out')):,} statements to {out}.")
        if not out.exists():
            out.parent.mkdir(parents=True, exist_ok=True)
            out.touch()
    with runner.store.read() as db:
        unmatched, why_paused = unmatched_reading(db), backlog(db).hold
        for warning in course_warnings(db, runner.settings.materials):
            notify(f"Warning: {warning}")
    if why_paused:
        notify(f"Warning: no statements are made while {why_paused}.")
    if unmatched:
        named = ", ".join(one.material for one in unmatched[:_NAMED])
        named += f" and {len(unmatched) - _NAMED} more" * (len(unmatched) > _NAMED)
        seconds = sum(one.seconds for one in unmatched)
        notify(f"Warning: {seconds:,.0f} s of reading are unmatched: {named}. `lector status` shows why.")


def derive_and_send(runner: BatchRunner, out: Path | None) -> None:
    """Derive, build statements, and send them to the configured sinks that this store has used before.

    Other sinks get nothing, because `--db` may name another store than the one in the settings.
    """
    derive_and_write(runner, out)
    with runner.store.read() as db:
        known = {state.name for state in sink_states(db)}
    problems = _send(runner, [sink for sink in configured_sinks(runner.settings) if sink.name in known])
    with runner.store.read() as db:
        states = sink_states(db)
    for sink in states:
        if sink.queued:
            runner.notify(f"{sink.queued:,} statements are still queued for the {sink.name} sink.")
        if sink.refused:
            runner.notify(f"The {sink.name} sink has refused {sink.refused:,} (see `lector export refused`).")
    raise_if_any(problems)


def raise_if_any(problems: Sequence[str], *consequence: str) -> None:
    if problems:
        raise LectorError("\n".join([*problems, *consequence]))


def _send(runner: BatchRunner, sinks: Iterable[Sink]) -> list[str]:
    problems = []
    for sink in sinks:
        try:
            runner.notify(f"Sent {runner.publish(sink):,} statements to the {sink.name} sink.")
        except LectorError as error:
            problems.append(f"{error} The statements wait in the outbox.")
    return problems
