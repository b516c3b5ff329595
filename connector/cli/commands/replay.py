"""`lector replay`: reads Kafka again, and goes on from a backup."""

from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import LectorError, UsageError

app = typer.Typer()


@app.command(rich_help_panel=options.SERVICE)
def replay(
    since: Annotated[
        str | None, typer.Option("--from", "--since", help="Read what Kafka got from this day or time on.")
    ] = None,
    restored: Annotated[
        bool, typer.Option("--restored", help="The store is a backup, even if Kafka does not show that.")
    ] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="After a restore, void reading whose events are gone.")
    ] = False,
    db: options.Database = None,
    config: options.Config = None,
) -> None:
    """Read Kafka again from a time. After a restored backup, catch up and send only the difference."""
    from contextlib import closing

    from lector.adapters.csv.datetimes import parse_time
    from lector.connector.admin import replay as rereading
    from lector.connector.admin.restore import run
    from lector.connector.cli import batch
    from lector.connector.cli.batch import send_on
    from lector.connector.cli.output import progress_bars, say
    from lector.connector.pipeline.batch import BatchRunner
    from lector.connector.pipeline.refresh.course_sources import CourseSources
    from lector.connector.store.locks import job_lock

    with (
        batch.opened(db, config) as (store, settings),
        job_lock(store, "replay") as alone,
        progress_bars() as progress,
    ):
        if not alone:
            raise LectorError(f"another `lector replay` is using {store}")
        try:
            since_us = None if since is None else parse_time(since, settings.time_zone)
        except ValueError as error:
            raise UsageError(f"--from: {error}.") from None
        if since_us is not None and not settings.kafka.servers:
            raise UsageError("--from needs kafka.servers; `lector backfill` reads an LRS or files again.")
        runner = BatchRunner(store, settings, progress)
        if restored := restored or run.is_restored(store, settings):
            say("Going on from a backup; publishing is held meanwhile.")
            run.pause_publishing(store, settings)
            runner.apply_settings()
            with closing(CourseSources(settings)) as places:
                sources, unreachable = places.discover()
                if unreachable:
                    raise LectorError("\n".join([*unreachable, "Publishing stays held."]))
                for failure in batch.say_updates(runner.refresh(sources)):
                    say(f"Warning: {failure}")
            batch.say_tally(run.read_on(store, settings, progress))
        elif since_us is None:
            raise UsageError("Give --from TIME, or --restored if the store comes from a backup.")
        if since_us is not None:
            if cut := rereading.begins_later(settings, since_us):
                say(f"Warning: Kafka no longer has records that old in {', '.join(cut)}.")
            batch.say_tally(run.tallied(rereading.since(store, settings, since_us), progress))
        if restored:
            result = run.reconcile(runner, accept_loss=accept_loss)
            say(f"The sinks hold {result.adopted:,} statements that the backup lacked.")
            for course in result.strange_courses:
                say(
                    f"Warning: {course} is in a sink but not in the store; if it is yours, add it and repeat."
                )
        send_on(runner, None)
