"""Shows the at-risk students."""

from fastapi import APIRouter, Response

from lector.connector.analytics.at_risk import assess
from lector.connector.web.current_user import TheUser
from lector.connector.web.rendering import PageSlice

_ROWS = 50

router = APIRouter(prefix="/teacher/{course:int}")


@router.get("/contact")
def at_risk(user: TheUser, group: str = "", rows: int = 1) -> Response:
    """List the students by rank. A group narrows the list, but each is compared with all who are visible."""
    with user.store.read() as db:
        scope = user.scope(db, group=group)
        assessment = assess(db, user.course, user.settings, students=scope.visible)
    assessed = [one for one in assessment.students if one.student.number in scope.students]
    statuses = [one.status for one in assessed]
    counts = {status: statuses.count(status) for status in ("contact", "unknown", "ok")}
    listed = PageSlice(assessed, rows, _ROWS)
    return user.page("contact.html", scope=scope, assessment=assessment, counts=counts, listed=listed)
