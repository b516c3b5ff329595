"""Loads many rows of whole numbers as arrays, without making a Python object of each row."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, Table, Text, bindparam, cast, func, select
from sqlalchemy.sql.visitors import replacement_traverse

from lector.connector.store.database import is_postgres
from lector.scoring.arrays import Ints


def columns_by_day(
    db: Connection, table: Table, where: ColumnElement[bool], *columns: ColumnElement[int]
) -> Iterator[tuple[int, list[Ints]]]:
    """Yield each day of a table that has rows which meet `where`, with their columns. None may be NULL.

    The table's key must start with the course and the day, and `where` must name the course.
    """
    # Given a range of days beside the one day, SQLite would search by the range.
    that_day = bindparam("day", type_=table.c.day.type)
    of_day = replacement_traverse(
        where, {}, lambda element, **_: that_day if element is table.c.day else None
    )
    on_day = select_joined(db, *columns).where(table.c.day == that_day, of_day)
    later = select(table.c.day).where(table.c.day > bindparam("day"), where).order_by(table.c.day).limit(1)
    day = -(2**31)
    while (found := db.scalar(later, {"day": day})) is not None:
        day = found
        yield day, as_arrays(db.execute(on_day, {"day": day}).one())


def select_joined(db: Connection, *columns: ColumnElement[int]) -> Select[*tuple[Any, ...]]:
    """Select each column as one text of all its values, which `as_arrays` reads."""
    texts = (cast(column, Text) if is_postgres(db) else column for column in columns)
    return select(*(func.aggregate_strings(text, ",") for text in texts))


def as_arrays(texts: Iterable[str | None]) -> list[Ints]:
    return [np.fromstring(text or "", np.int64, sep=",") for text in texts]


class Places:
    """Turns surrogate numbers into their places in a list. All other numbers get the place after its end."""

    def __init__(self, numbers: Sequence[int]) -> None:
        self.count, listed = len(numbers), np.array(numbers, dtype=np.int64)
        self._places = np.full(listed.max(initial=0) + 2, self.count)
        # Somebody whom only a file names has a negative number, and no rows.
        self._places[listed[listed > 0]] = np.flatnonzero(listed > 0)

    def __call__(self, numbers: Ints) -> Ints:
        return self._places.take(numbers, mode="clip")
