"""Serves the teacher's first screen, which says whether the class is ready for the next lecture."""

from datetime import timedelta
from itertools import compress, islice

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from lector.connector.access.decks import open_decks
from lector.connector.analytics.deck_reading import FLICK_S, DeckReading, deck_reading
from lector.connector.analytics.roster import Student
from lector.connector.analytics.this_week import current_decks, decks_of_week, reading_days, skipped_runs
from lector.connector.web.current_user import TheUser
from lector.scoring.calendar import from_us

_DECKS, _NAMES = 3, 60
_OF_THE_HEAT_MAP = {"week", "order", "sort", "rows", "columns"}

router = APIRouter(prefix="/teacher/{course:int}")


@router.get("/")
def overview(user: TheUser, deck: int = 0, group: str = "") -> Response:
    """Show this week's decks, or the one chosen. The heat map of topics had this address once."""
    if (asked := user.request.query_params).keys() & _OF_THE_HEAT_MAP:
        return RedirectResponse(f"{user.session.home}heat?sort=name&level=topics&{asked}", 303)
    calendar, now_us = user.course.calendar, user.store.clock()
    today = calendar.day_of(now_us)
    with user.store.read() as db:
        scope, decks = user.scope(db, group=group), open_decks(db, user)
        current = current_decks(db, scope, decks, today)
        # Of many, the last ones are nearest to the next lecture.
        shown = [decks[deck]] if deck in decks else current.decks[-_DECKS:] if current else []
        readings = [deck_reading(db, scope, one) for one in shown]
        days = reading_days(db, scope, today)

    def absent(reading: DeckReading) -> list[Student]:
        return list(islice(compress(scope.students.values(), ~reading.opened_by), _NAMES))

    return user.page(
        "overview.html",
        scope=scope,
        decks=decks,
        chosen=decks.get(deck),
        current=current,
        coming=decks_of_week(scope, decks, today + timedelta(weeks=1)),
        today=today,
        readings=readings,
        days=days,
        lecture=next((from_us(start) for start, end in calendar.lectures if end > now_us), None),
        absent=absent,
        skipped_runs=skipped_runs,
        flick_s=FLICK_S,
    )
