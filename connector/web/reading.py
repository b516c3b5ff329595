"""Receives the built-in reader's reports, and tells it the time."""

from fastapi import APIRouter

from lector.connector.access.tickets import check_ticket
from lector.connector.pipeline.ingest.reader_reports import MOST_ACTIONS, Receipt, Report, record
from lector.connector.web.context import PageError
from lector.connector.web.current_user import TheUser

_ACTIONS_PER_MINUTE = 10 * MOST_ACTIONS

router = APIRouter(prefix="/{role}/{course:int}")


@router.get("/clock")
def clock(user: TheUser) -> int:
    return user.store.clock() // 1000


@router.post("/reading")
def reading(user: TheUser, report: Report) -> Receipt:
    """Record a report from the reader. It counts even if the deck has been withheld meanwhile."""
    if not (shown := check_ticket(user, report.ticket)):
        raise PageError(410, "not_yours")
    user.context.limit_rate(_ACTIONS_PER_MINUTE, "reading", user.session.learner, cost=len(report.actions))
    return record(user.store, user.context.parser, shown, report.actions)
