"""Parses the API's query parameters: the page, which continues after a key, and the learners and days."""

from collections.abc import Iterable
from datetime import date
from itertools import islice
from typing import Any, Generic, Self, TypeVar

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, Field, model_validator

from lector.connector.analytics.roster import Student, find_people
from lector.connector.config.settings import Settings
from lector.connector.store.database import Connection
from lector.connector.store.days import day_number
from lector.connector.store.queries.times import PageQuery

Item = TypeVar("Item")
Key = tuple[int, ...]


def cursor_field(most_parts: int) -> Any:
    pattern = f"^-?[0-9]{{1,18}}(_-?[0-9]{{1,18}}){{0,{most_parts - 1}}}$"
    return Field(None, pattern=pattern, description="The `next` of the page before.")


class Paged(BaseModel):
    # A misspelt filter would give everybody's data.
    model_config = ConfigDict(extra="forbid")

    limit: int = Field(500, ge=1, le=5000, description="The most items in a page.")
    cursor: str | None = cursor_field(4)

    def key(self, parts: int) -> Key | None:
        key = tuple(map(int, self.cursor.split("_"))) if self.cursor else None
        if key and len(key) != parts:
            raise HTTPException(422, "The cursor does not come from this route.")
        return key


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="The `cursor` of the next page; null on the last.")


def cursor_of(key: Key) -> str:
    return "_".join(map(str, key))


def page_of(keyed: Iterable[tuple[Key, Item]], asked: Paged, parts: int) -> Page[Item]:
    """Return the requested page of `keyed`, which is sorted by keys of `parts` numbers each."""
    after = asked.key(parts)
    taken = list(islice((pair for pair in keyed if after is None or pair[0] > after), asked.limit + 1))
    following = cursor_of(taken[-2][0]) if len(taken) > asked.limit else None
    return Page(items=[item for _, item in taken[: asked.limit]], next=following)


class ByLearner(Paged):
    learner: str | None = Field(
        None, max_length=1000, description="An account name, e-mail address or whole identifier."
    )
    group: str | None = Field(None, max_length=1000, description="The name of a group on the roster.")

    @property
    def narrows(self) -> bool:
        return self.learner is not None or self.group is not None

    def students(self, db: Connection, course: int, settings: Settings) -> dict[int, Student]:
        return find_people(db, course, settings.home_page, self.learner, self.group)


class ByPeriod(ByLearner):
    first_day: date = Field(date.min, description="From this day on, in the course's time zone.")
    last_day: date = Field(date.max, description="Up to and including this day.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.first_day > self.last_day:
            raise ValueError("first_day lies after last_day")
        return self

    @property
    def days(self) -> tuple[int, int]:
        return day_number(self.first_day), day_number(self.last_day)

    def page_query(self, course: int, students: dict[int, Student], parts: int) -> PageQuery:
        """Ask for the page's rows and for one more, which shows whether another page follows."""
        days = None if self.days == ByPeriod().days else self.days
        return PageQuery(course, days, students if self.narrows else None, self.key(parts), self.limit + 1)


class OfLearner(BaseModel):
    learner: str = Field(description="The account name or e-mail address, as exports show it.")
    identifier: str = Field(description="The canonical identifier, which is unique.")


def naming(student: Student) -> dict[str, Any]:
    return {"learner": student.learner, "identifier": student.key}
