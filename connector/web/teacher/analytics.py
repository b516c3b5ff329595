"""The students to contact, and the prerequisite graph."""

from fastapi import Response
from markupsafe import Markup

from lector.adapters.charts.graph import draw_graph
from lector.connector.analytics.at_risk import assess
from lector.connector.analytics.prerequisites import course_graph
from lector.connector.analytics.scope import scope_of
from lector.connector.web.current_user import TheUser
from lector.connector.web.pagination import PageSlice

_ROWS = 50


def contact(visitor: TheUser, group: str = "", rows: int = 1) -> Response:
    """A group narrows the list; each student is still compared with the whole class."""
    with visitor.portal.store.read() as db:
        scope = scope_of(db, visitor.course, group=group)
        assessment = assess(db, visitor.course, visitor.portal.settings)
    assessed = [one for one in assessment.students if one.student.number in scope.students]
    return visitor.page(
        "contact.html",
        scope=scope,
        assessment=assessment,
        counts={
            status: sum(one.status == status for one in assessed) for status in ("contact", "unknown", "ok")
        },
        listed=PageSlice([one for one in assessed if one.status != "ok"], rows, _ROWS),
    )


def prerequisites(visitor: TheUser) -> Response:
    with visitor.portal.store.read() as db:
        edges = course_graph(db, visitor.course)
    builds_on: dict[str, list[str]] = {}
    for edge in edges:
        builds_on.setdefault(edge.topic, []).append(edge.prerequisite)
    # draw_graph escapes every phrase.
    picture = Markup(
        draw_graph(edges, visitor.words("prerequisites.title"), visitor.words("prerequisites.arrow"))
    )
    return visitor.page("prerequisites.html", picture=picture, builds_on=builds_on)
