"""Makes sure that Moodle's word on a course is recent when somebody visits it."""

import time

from sqlalchemy import Connection

from lector.connector.config.settings import Settings
from lector.connector.store.confirmations import confirmed_course, save_wanted
from lector.connector.store.database import Store, now_us
from lector.scoring.reading.events import SECOND

_LATE_S = 30
_LONGEST_WAIT_S, _POLL_S = 10, 0.1


def await_confirmation(store: Store, settings: Settings, course: int) -> None:
    """Ask the refresh stage to keep confirming this course, and wait briefly if it has been idle.

    Only the visits just after the request wait, so pages stay quick while Moodle or that stage is down.
    """
    period_us = settings.materials.refresh_s * SECOND
    for _ in range(round(_LONGEST_WAIT_S / _POLL_S)):
        with store.read() as db:
            state, time_us = confirmed_course(db, course), store.clock()
        if state is None:
            return
        asks = time_us - state.wanted_us >= period_us
        if asks:
            with store.write() as db:
                save_wanted(db, course, time_us)
        recent = time_us - state.confirmed_us <= period_us + _LATE_S * SECOND
        if recent or not (asks or time_us - state.wanted_us < _LONGEST_WAIT_S * SECOND):
            return
        store.end_shared_read()
        time.sleep(_POLL_S)


def is_unconfirmed(db: Connection, settings: Settings, course: int) -> bool:
    """Say whether Moodle has been silent for so long that it may have hidden a deck meanwhile."""
    trusted_s = max(settings.web.trust_moodle_s, 2 * settings.materials.refresh_s + _LATE_S)
    state = confirmed_course(db, course)
    return state is not None and now_us(db) - state.confirmed_us > trusted_s * SECOND
