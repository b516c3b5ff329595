"""Receives the built-in reader's reports, and tells it the time."""

from fastapi import APIRouter, Request, Response
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool

from lector.connector.access.tickets import check_ticket
from lector.connector.pipeline.ingest.reader_reports import MOST_ACTIONS, Receipt, Report, record
from lector.connector.web.context import AppContext, PageError, context_of
from lector.connector.web.current_user import TheUser, signed_in_user

_ACTIONS_PER_MINUTE = 10 * MOST_ACTIONS

router = APIRouter(prefix="/{role}/{course:int}")


@router.get("/clock")
def clock(user: TheUser) -> int:
    return user.store.clock() // 1000


@router.post("/reading")
async def reading(request: Request) -> Response:
    """Record a report from the reader. It counts even if the deck has been withheld meanwhile."""
    receipt = await run_in_threadpool(_record, request, context_of(request), await request.body())
    return Response(receipt.model_dump_json(), media_type="application/json")


def _record(request: Request, context: AppContext, body: bytes) -> Receipt:
    """Do all that blocks in one go, since each change of thread is a good part of a report's cost."""
    user = signed_in_user(request, context)
    try:
        report = Report.model_validate_json(body)
    except ValidationError:
        raise PageError(400, "bad_request") from None
    if not (shown := check_ticket(user, report.ticket)):
        raise PageError(410, "not_yours")
    context.limit_rate(_ACTIONS_PER_MINUTE, "reading", user.session.learner, cost=len(report.actions))
    return record(user.store, context.parser, shown, report.actions)
