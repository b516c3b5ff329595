"""Sorts, pages and shades the heat map of students against decks, units or topics."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Depends, Query, Response

from lector.connector.access.decks import open_decks
from lector.connector.analytics.deck_reading import deck_reading
from lector.connector.analytics.heat_map import Among, Level, Selection, heat_map, select_parts
from lector.connector.analytics.scope import Scope
from lector.connector.analytics.tables import heat_map_rows
from lector.connector.store.database import Connection
from lector.connector.store.queries.matrix import StoredDeck
from lector.connector.web.current_user import TheUser
from lector.connector.web.rendering import PageSlice
from lector.connector.web.teacher.downloads import csv_file
from lector.scoring.arrays import Floats, Ints

_ROWS, _COLUMNS = 50, 15
# Where the shades change, in minutes. The first scale that holds most of the cells is taken.
_SCALES = (
    (0.1, 0.2, 0.5, 1),
    (0.5, 1, 2, 4),
    (1, 2, 5, 10),
    (2, 5, 10, 20),
    (5, 10, 20, 40),
    (15, 30, 60, 120),
)
_COVERED = 0.85

_Order = Literal["name", "name_down", "least", "most"]

router = APIRouter(prefix="/teacher/{course:int}")


@dataclass(frozen=True, slots=True)
class _Opened:
    """The parameters that choose the rows and columns, which the page and its download share."""

    level: Level = "decks"
    deck: int = 0
    unit: int = 0
    q: Annotated[str, Query(max_length=200)] = ""
    among: Among | None = None

    def selection(self, db: Connection, scope: Scope, decks: Mapping[int, StoredDeck]) -> Selection:
        return select_parts(
            db,
            scope,
            decks,
            level=self.level,
            deck=self.deck,
            unit=self.unit,
            search=self.q,
            among=self.among,
        )


@router.get("/heat")
def heat(
    user: TheUser,
    opened: Annotated[_Opened, Depends()],
    week: int = 0,
    group: str = "",
    sort: _Order = "least",
    by: str = "total",
    rows: int = 1,
    columns: int = 1,
) -> Response:
    """`by` names the column by which `sort` puts the least or the most first."""
    with user.store.read() as db:
        scope, decks = user.scope(db, week, group), open_decks(db, user)
        selection = opened.selection(db, scope, decks)
        shown = PageSlice(selection.columns, columns, _COLUMNS)
        needed = (*shown, *(part for part in selection.columns if part.id == by and part not in shown))
        table = heat_map(db, scope, selection.path, needed)
        values: dict[str, Floats | Ints] = dict(
            zip(("total", *(one.id for one in needed)), table.seconds, strict=True)
        )
        if len(selection.path) == 1:
            values["furthest"] = deck_reading(db, scope, decks[selection.path[0].number]).furthest
    by = by if by in values else "total"
    places = np.arange(len(scope.students)) if selection.students is None else selection.students
    scale = _scale(table.seconds[1:] if needed else table.seconds)
    return user.page(
        "heat.html",
        scope=scope,
        decks=decks,
        selection=selection,
        level=opened.level,
        search=opened.q,
        sort=sort,
        by=by,
        parts=shown,
        places=PageSlice(_sorted(places, values[by], sort).tolist(), rows, _ROWS),
        students=list(scope.students.values()),
        table=table,
        values=values,
        scale=scale,
        shade=lambda time_s: bisect_right(scale, time_s / 60) + 1 if time_s else 0,
    )


@router.get("/heat.csv")
def heat_csv(
    user: TheUser,
    opened: Annotated[_Opened, Depends()],
    week: int = 0,
    group: str = "",
) -> Response:
    """Send all rows and columns of what the page with the same parameters shows."""
    with user.store.read() as db:
        scope = user.scope(db, week, group)
        selection = opened.selection(db, scope, open_decks(db, user))
        return csv_file(user, "reading-minutes", scope, heat_map_rows(db, scope, selection))


def _sorted(places: Ints, values: Floats | Ints, order: _Order) -> Ints:
    """Sort places that are in the order of the students' names. Equal values stay in that order."""
    if order in ("name", "name_down"):
        return places if order == "name" else places[::-1]
    return places[np.argsort(values[places] * (1 if order == "least" else -1), kind="stable")]


def _scale(seconds: Floats) -> Sequence[float]:
    high_s = np.quantile(read, _COVERED) if len(read := seconds[seconds > 0]) else 0
    return next((scale for scale in _SCALES if high_s <= 1.5 * 60 * scale[-1]), _SCALES[-1])
