"""What the commands that work on a store share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lector.adapters.file_sink import FileSink
from lector.connector.cli.output import say
from lector.connector.once import Once
from lector.connector.queries.waiting import waiting_reading
from lector.connector.settings import Settings, load_settings
from lector.connector.stages.ingest import Tally
from lector.connector.stages.refresh.stage import Failure
from lector.connector.stages.refresh.update import Update
from lector.connector.store.database import Store
from lector.connector.store.opening import open_store
from lector.connector.store.state import Fact, fact

_NAMED = 3


@contextmanager
def opened(db: str | None, config: Path | None, *, create: bool = False) -> Iterator[tuple[Store, Settings]]:
    settings = load_settings(config)
    with open_store(settings.database(db), create=create) as store:
        yield store, settings


def say_updates(results: Iterable[Update | Failure]) -> None:
    for result in results:
        if isinstance(result, Failure):
            say(f"Warning: {result.origin}: {result.error}")
            continue
        for warning in result.warnings:
            say(f"Warning: {warning}")
        if result.resettled:
            say(f"New settings of {result.course} count from now; `lector restate` applies them earlier.")


def say_tally(tally: Tally) -> None:
    say(
        f"Took {tally.reading:,} reading events, {tally.other:,} other events and {tally.voids:,} voids; "
        f"{tally.rejected:,} rejected{' (see `lector export rejected`)' * bool(tally.rejected)}."
    )
    if tally.too_old:
        say(f"Warning: {tally.too_old:,} events were too old: their days are sealed.")


def finish(once: Once, out: Path | None) -> None:
    """Derive, append the new statements to `out`, and say how things stand."""
    made = once.derive()
    if out is None:
        say(f"Made {made:,} statements.")
    else:
        say(f"Wrote {once.publish(FileSink(out, name='out')):,} statements to {out}.")
        if not out.exists():
            out.parent.mkdir(parents=True, exist_ok=True)
            out.touch()
    _say_what_waits(once.store)


def _say_what_waits(store: Store) -> None:
    with store.read() as db:
        waiting, hold = waiting_reading(db), fact(db, Fact.HOLD)
    if hold:
        say(f"Warning: no statements are made while {hold}.")
    if waiting:
        named = ", ".join(one.material for one in waiting[:_NAMED])
        more = f" and {len(waiting) - _NAMED} more" * (len(waiting) > _NAMED)
        seconds = sum(one.seconds for one in waiting)
        say(
            f"Warning: {seconds:,.0f} s of reading wait for a deck: {named}{more}. `lector status` tells why."
        )
