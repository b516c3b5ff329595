"""The jobs that change what was counted before: restate, rematch, replay, retry and forget."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from sqlalchemy import select

from lector.adapters.xapi.parser import StatementParser
from lector.connector.admin import erasure, replay
from lector.connector.admin.restore import run as restore
from lector.connector.admin.retry import requeue_refused, retry_rejects
from lector.connector.pipeline import batch_jobs, rematch
from lector.connector.pipeline.batch import BatchRunner
from lector.connector.pipeline.batch_jobs import derive_and_send, raise_if_any, report_counts
from lector.connector.pipeline.refresh.course_sources import CourseSources, folder_source
from lector.connector.pipeline.refresh.stage import RefreshFailure
from lector.connector.pipeline.restate import restate
from lector.connector.store.locks import job_lock
from lector.connector.store.queries.courses import StoredCourse, chosen_courses
from lector.connector.store.rule_history import apply_rule_to_past
from lector.connector.store.schema.courses import courses, origins
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.plurals import counted
from lector.scoring.topic_choices import TopicChoices


def restate_courses(runner: BatchRunner, course: str | None, out: Path | None, *, rule: bool) -> None:
    """Recompute the past of one course, or of all, under the current topics and optionally the rule."""
    with runner.store.read() as db:
        chosen = chosen_courses(db, course)
    _refresh_configured(runner, chosen)
    for one in chosen:
        restate(runner.store, one.number)
        runner.notify(f"All reading in {one.id} now counts under its newest version.")
    if rule:
        with runner.store.write(exclusive=True) as db:
            apply_rule_to_past(db)
    batch_jobs.derive_and_write(runner, out)


def rematch_reading(
    runner: BatchRunner, show: Callable[[str], object], out: Path | None, *, yes: bool
) -> None:
    """Show the reading that is counted in another course than it names, and with `yes` take it out."""
    with runner.store.read() as db:
        found = rematch.preview(db, runner.settings.statements)
    if not found.reading:
        show("No reading that can still change is counted in another course than its statements name.")
        return
    for one in found.reading:
        amount = f"{one.seconds:,.0f} s of {counted(one.learners, 'learner')}"
        show(f"{one.material} in {one.course}: {amount} would leave {one.counted_in}")
    show(
        f"That changes the totals of {counted(found.learners, 'learner')}, and voids "
        f"{counted(found.voids, 'statement')}. The reading counts again once its own course has the deck."
    )
    if not yes:
        show("Nothing was changed. Add --yes to go on. If the two are one course, add that id to its `ids`.")
        return
    rematch.rematch(runner.store)
    batch_jobs.derive_and_write(runner, out)


def replay_reading(runner: BatchRunner, since_us: int | None, *, restored: bool, accept_loss: bool) -> None:
    """Read Kafka again from a time. If the store is a restored backup, catch up and reconcile the sinks."""
    store, settings, notify = runner.store, runner.settings, runner.notify
    with job_lock(store, "replay") as locked:
        if not locked:
            raise LectorError(f"another `lector replay` is using {store}")
        if restored := restored or restore.is_restored(store, settings):
            _catch_up(runner)
        elif since_us is None:
            raise UsageError("Give --from TIME, or --restored if the store comes from a backup.")
        if since_us is not None:
            if cut := replay.begins_later(settings, since_us):
                notify(f"Warning: Kafka no longer has records that old in {', '.join(cut)}.")
            report_counts(runner, restore.add_up(replay.since(store, settings, since_us), runner.progress))
        if restored:
            result = restore.reconcile(runner, accept_loss=accept_loss)
            notify(f"The sinks hold {result.imported:,} statements that the backup lacked.")
            for one in result.unknown_courses:
                notify(f"Warning: {one} is in a sink but not in the store; if yours, add it and repeat.")
        derive_and_send(runner, None)


def retry_dead_letters(runner: BatchRunner, out: Path | None) -> None:
    """Parse the rejected records under the current settings, and send the refused statements again."""
    report_counts(runner, retry_rejects(runner.store, StatementParser(runner.settings.readers)))
    runner.notify(f"Queued {requeue_refused(runner.store):,} refused statements again.")
    derive_and_send(runner, out)


def forget_learner(runner: BatchRunner, learner: str, out: Path | None, *, void: bool) -> None:
    """Erase a learner, and with `void` send statements that void ours about them."""
    notify = runner.notify
    if erased := erasure.forget(runner.store, learner, void=void):
        notify(
            f"Erased {erased.events:,} events, {erased.rejects:,} rejected records and "
            f"{erased.statements:,} statements, under {erased.identifiers:,} identifiers."
        )
        notify(f"Voided {erased.voided:,} statements." if void else "What the sinks hold is unchanged.")
    else:
        too_late = " Statements that were not voided then cannot be now." if void else ""
        notify(f"This learner was erased before.{too_late}")
    try:
        erasure.scrub(runner.store)
    except LectorError as error:
        raise LectorError(f"the learner is erased, but the file is not yet rewritten: {error}") from error
    if void:
        derive_and_send(runner, out)


def _catch_up(runner: BatchRunner) -> None:
    runner.notify("Going on from a backup; publishing is paused meanwhile.")
    restore.pause_publishing(runner.store, runner.settings)
    runner.apply_settings()
    with closing(CourseSources(runner.settings, runner.store)) as course_sources:
        sources, unreachable = course_sources.discover()
        raise_if_any(unreachable, "Publishing stays paused.")
        for failure in batch_jobs.refresh(runner, sources):
            runner.notify(f"Warning: {failure}")
    report_counts(runner, restore.catch_up(runner.store, runner.settings, runner.progress))


def _refresh_configured(runner: BatchRunner, chosen: Sequence[StoredCourse]) -> None:
    """Refresh those of the courses that the settings name, and warn if one of the others has changed.

    The others came from `lector process`, whose options are not stored, so they cannot be refreshed here.
    """
    by_number = {course.number: course for course in chosen}
    with runner.store.read() as db:
        query = select(origins.c.origin, courses.c.id, courses.c.choices)
        rows = db.execute(query.join(courses, courses.c.id == origins.c.course)).all()
    known = {row.origin: row for row in rows if row.id in by_number}
    with closing(CourseSources(runner.settings, runner.store)) as course_sources:
        found, problems = course_sources.discover()
        named = [source for source in found if source.origin in known]
        failures = [one for one in runner.refresh(named) if isinstance(one, RefreshFailure)]
    raise_if_any(problems + [f"{one.origin}: {one.error}" for one in failures], "Nothing was restated.")
    for origin in known.keys() - {source.origin for source in named}:
        stored, choices = by_number[known[origin].id], TopicChoices.model_validate(known[origin].choices)
        if Path(origin).is_dir() and _has_changed(runner, Path(origin), stored, choices):
            runner.notify(f"Warning: {origin} has settings that the store lacks. Run `lector process` first.")


def _has_changed(runner: BatchRunner, folder: Path, stored: StoredCourse, choices: TopicChoices) -> bool:
    now = folder_source(folder, runner.settings).listing().course
    new_lectures = set(now.calendar.lectures) - set(stored.calendar.lectures)
    return bool(new_lectures) or (now.topics, now.calendar.time_zone) != (choices, stored.calendar.time_zone)
