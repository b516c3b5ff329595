"""Serves the course's tables as CSV files that a spreadsheet opens as they are."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from lector.adapters.csv.cells import cell
from lector.connector.analytics.scope import Scope
from lector.connector.analytics.tables import TABLES
from lector.connector.web.context import PageError
from lector.connector.web.current_user import CurrentUser, TheUser

_PER_MINUTE = 20
_CHUNK_BYTES = 2**18

router = APIRouter(prefix="/teacher/{course:int}")


@router.get("/downloads")
def downloads(user: TheUser) -> Response:
    return user.page("downloads.html", tables=TABLES)


@router.get("/downloads/{table}.csv")
def download(user: TheUser, table: str, week: int = 0, group: str = "") -> Response:
    """Send a table. Only that of students against topics takes the filters."""
    if table not in TABLES:
        raise PageError(404, "not_found")
    with user.store.read() as db:
        scope = user.scope(db, week, group) if table == "heat-map" else user.scope(db)
        return csv_file(user, table, scope, TABLES[table](db, scope))


def csv_file(user: CurrentUser, name: str, scope: Scope, rows: Iterable[Sequence[object]]) -> Response:
    """Send rows, written out first so that they are never cut short. The file's name has the filters."""
    user.context.limit_rate(_PER_MINUTE, "download", user.session.form_token)
    # Without the byte order mark, Excel takes Japanese for another encoding.
    text = io.TextIOWrapper(TemporaryFile(), encoding="utf-8-sig", newline="")  # noqa: SIM115
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(cell, row) for row in rows)
    name += f"-week-{scope.week.number}" if scope.week else ""
    disposition = f'attachment; filename="{name}.csv"'
    if scope.group:
        disposition += f"; filename*=UTF-8''{name}-{quote(scope.group, safe='')}.csv"
    headers = {"Content-Disposition": disposition}
    return StreamingResponse(_chunks(text.detach()), media_type="text/csv; charset=utf-8", headers=headers)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
