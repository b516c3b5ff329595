"""Shows which unit builds on which."""

from fastapi import APIRouter, Response

from lector.adapters.charts.lanes import lay_out_lanes
from lector.connector.access.decks import open_decks
from lector.connector.analytics.prerequisites import unit_graph
from lector.connector.store.queries.matrix import stored_decks
from lector.connector.web.current_user import TheUser

router = APIRouter(prefix="/teacher/{course:int}")


@router.get("/prerequisites")
def prerequisites(user: TheUser, deck: int = 0) -> Response:
    """Draw the whole graph, or else the edges that start or end in one deck."""
    with user.store.read() as db:
        edges, decks = unit_graph(db, user.course), open_decks(db, user)
        in_order = list(stored_decks(db, user.course.number).values())
    if chosen := decks.get(deck):
        edges = tuple(
            e for e in edges if deck in (in_order[e.prerequisite.deck].number, in_order[e.unit.deck].number)
        )
    units = sorted(
        {unit for e in edges for unit in (e.prerequisite, e.unit)}, key=lambda u: (u.deck, u.first_page)
    )
    row_of = {unit: row for row, unit in enumerate(units)}
    topics = {(row_of[edge.prerequisite], row_of[edge.unit]): edge.topics for edge in edges}
    rows = lay_out_lanes(len(units), topics)
    return user.page(
        "prerequisites.html",
        decks=decks,
        chosen=chosen,
        units=[(in_order[unit.deck], unit) for unit in units],
        rows=rows,
        lanes=max((row.leaving.lane + 1 for row in rows if row.leaving), default=1),
        topics=topics,
    )
