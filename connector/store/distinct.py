"""Lists the values of an indexed column without reading all its rows."""

from sqlalchemy import ColumnElement, Connection, func, select


def distinct_values(db: Connection, column: ColumnElement[int], *where: ColumnElement[bool]) -> list[int]:
    """Return a column's values in order, at one index probe each. `where` fixes the columns before it."""
    found = select(func.min(column).label("value")).where(*where).cte("found", recursive=True)
    following = select(func.min(column)).where(*where, column > found.c.value).scalar_subquery()
    found = found.union_all(select(following).where(found.c.value.is_not(None)))
    return [value for value in db.scalars(select(found.c.value)) if value is not None]
