"""Shows the at-risk students, the skipped topics, the time on each slide and the prerequisite graph."""

from fastapi import APIRouter, Response
from markupsafe import Markup

from lector.adapters.charts.graph import draw_graph
from lector.connector.access.decks import open_decks
from lector.connector.analytics.annotations import stuck_students
from lector.connector.analytics.at_risk import assess
from lector.connector.analytics.prerequisites import course_graph
from lector.connector.analytics.slide_coverage import GLANCE_S, slide_coverage, topic_coverage
from lector.connector.web.current_user import TheUser
from lector.connector.web.rendering import PageSlice

_ROWS, _LEAST_READ, _CARDS = 50, 5, 48

router = APIRouter(prefix="/teacher/{course:int}")


@router.get("/contact")
def at_risk(user: TheUser, group: str = "", rows: int = 1) -> Response:
    """List the at-risk students. A group narrows the list, but each is compared with all who are visible."""
    with user.store.read() as db:
        scope = user.scope(db, group=group)
        assessment = assess(db, user.course, user.settings, students=scope.visible)
    assessed = [one for one in assessment.students if one.student.number in scope.students]
    statuses = [one.status for one in assessed]
    counts = {status: statuses.count(status) for status in ("contact", "unknown", "ok")}
    listed = PageSlice([one for one in assessed if one.status != "ok"], rows, _ROWS)
    return user.page("contact.html", scope=scope, assessment=assessment, counts=counts, listed=listed)


@router.get("/skipped")
def skipped(user: TheUser, group: str = "", rows: int = 1) -> Response:
    with user.store.read() as db:
        scope = user.scope(db, group=group)
        topics, unopened = topic_coverage(db, scope, open_decks(db, user))
    missed = [one for one in topics if one.is_skipped(len(scope.students))]
    shown = PageSlice(missed or topics[:_LEAST_READ], rows, _ROWS)
    return user.page(
        "skipped.html",
        scope=scope,
        glance_s=GLANCE_S,
        any_skipped=bool(missed),
        topics=shown,
        unopened=unopened,
    )


@router.get("/slides")
def slides(user: TheUser, deck: int = 0, week: int = 0, group: str = "", rows: int = 1) -> Response:
    with user.store.read() as db:
        decks = open_decks(db, user)
        if not (chosen := decks.get(deck) or next(iter(decks.values()), None)):
            return user.page("slides.html", decks=decks)
        scope = user.scope(db, week, group)
        cards, elsewhere_s = slide_coverage(db, scope, chosen)
        stuck = stuck_students(db, scope, chosen)
    return user.page(
        "slides.html",
        decks=decks,
        deck=chosen,
        scope=scope,
        pictures=chosen.has_pictures,
        cards=PageSlice(cards, rows, _CARDS),
        longest_s=max(card.median_s for card in cards),
        elsewhere_s=elsewhere_s,
        stuck=stuck,
    )


@router.get("/prerequisites")
def prerequisites(user: TheUser) -> Response:
    with user.store.read() as db:
        edges = course_graph(db, user.course)
    builds_on: dict[str, list[str]] = {}
    for edge in edges:
        builds_on.setdefault(edge.topic, []).append(edge.prerequisite)
    svg = draw_graph(edges, user.translator("prerequisites.title"), user.translator("prerequisites.arrow"))
    # draw_graph escapes every phrase.
    return user.page("prerequisites.html", picture=Markup(svg), builds_on=builds_on)
