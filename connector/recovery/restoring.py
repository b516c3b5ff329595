"""Goes on from a backup. Publishing is held until the totals are whole and the sinks' contents known."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import delete, exists, select

from lector.connector.once import Once
from lector.connector.recovery import gaps, reconciling, rereading
from lector.connector.recovery.losses import days_without_events
from lector.connector.recovery.survey import Survey
from lector.connector.settings import Settings
from lector.connector.sinks import configured_sinks
from lector.connector.stages.ingest import Tally
from lector.connector.store.database import Store, is_postgres
from lector.connector.store.outbox import register_sinks
from lector.connector.store.schema import events
from lector.connector.store.schema.upkeep import sightings
from lector.connector.store.schema.web import web_keys
from lector.connector.store.state import Fact, fact, set_fact
from lector.connector.web.access.keys import replace_signing_secret
from lector.scoring.errors import LectorError
from lector.scoring.progress import Progress
from lector.scoring.wording import counted

_UNDER_WAY = "a restore has not ended; `lector replay` goes on with it"


@dataclass(frozen=True, slots=True)
class Reconciled:
    adopted: int
    strange_courses: list[str]


def is_restored(store: Store, settings: Settings) -> bool:
    with store.read() as db:
        held = fact(db, Fact.HOLD)
    return bool(held or gaps.behind(store, settings.kafka))


def hold(store: Store, settings: Settings) -> None:
    with store.write(alone=True) as db:
        set_fact(db, Fact.HOLD, _UNDER_WAY)
        # Links and sessions name learners by numbers, which a restored store gives out anew.
        replace_signing_secret(db)
    register_sinks(store, [sink.name for sink in configured_sinks(settings)])


def read_on(store: Store, settings: Settings, progress: Progress) -> Tally:
    """Takes in all that came since the backup."""
    tally = tallied(rereading.catch_up(store, settings), progress)
    with store.read() as db:
        has_served = db.scalar(select(exists(web_keys.select())))
    if settings.lrs.url and (has_served or settings.web.url):
        tally += tallied(rereading.own_reading(store, settings), progress)
    return tally


def tallied(tallies: Iterable[Tally], progress: Progress) -> Tally:
    total = Tally()
    for tally in tallies:
        total += tally
        progress("Events", total.reading + total.other, 0)
    return total


def reconcile(once: Once, *, accept_loss: bool = False) -> Reconciled:
    """Lifts the hold. Raises LectorError, and keeps the hold, while reading is known to be missing."""
    store, settings = once.store, once.settings
    with store.read() as db:
        if db.scalar(select(exists().where(events.gaps.c.kind == "retention"))):
            raise LectorError(
                "Kafka has deleted records that this store lacks (see `lector status`), so totals that were "
                "sent would fall. Take them in with `lector backfill` if you can. Then run "
                "`lector dismiss gaps`, and `lector replay` again, with --accept-loss if you cannot. "
                "Publishing stays held."
            )
    once.derive()
    survey = Survey(store, once.progress)
    survey.take(settings)
    with store.write() as db:
        if is_postgres(db):
            db.exec_driver_sql("ANALYZE sightings")
    adopted = sum(reconciling.adopt_sightings(store, voiding=settings.statements.voiding))
    with store.read() as db:
        if not accept_loss and (lost := days_without_events(db)):
            raise LectorError(
                f"the sinks were told of reading on {counted(lost, 'learner-day')} whose events this store "
                "lacks, so those totals would fall. Repeat any `lector backfill` since the backup, and then "
                "`lector replay`; or give --accept-loss. Publishing stays held."
            )
    with store.write(alone=True) as db:
        reconciling.settle_queues(db, with_lrs=bool(settings.lrs.url))
        db.execute(delete(sightings))
        db.execute(delete(events.gaps).filter_by(kind="behind"))
        set_fact(db, Fact.HOLD, None)
    return Reconciled(adopted, sorted(survey.strange_courses))
