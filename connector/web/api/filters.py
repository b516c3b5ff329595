"""Which learners and days a request asks about."""

from datetime import date
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator
from sqlalchemy import Connection

from lector.connector.analytics.roster import LearnerIndex, Student, people
from lector.connector.config.settings import Settings
from lector.connector.store.days import day_number
from lector.connector.web.api.pagination import Paged


class ByLearner(Paged):
    learner: str | None = Field(
        None, max_length=1000, description="An account name, e-mail address or whole identifier."
    )
    group: str | None = Field(None, max_length=1000, description="The name of a group on the roster.")

    @property
    def narrows(self) -> bool:
        return self.learner is not None or self.group is not None

    def students(self, db: Connection, course: int, settings: Settings) -> dict[int, Student]:
        """By number, in that order."""
        found = people(db, course)
        if self.learner is not None:
            found = LearnerIndex(db, found, settings.home_page).called(self.learner)
        chosen = [one for one in found if self.group is None or self.group in one.groups]
        return {one.number: one for one in sorted(chosen, key=lambda one: one.number)}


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


class OfLearner(BaseModel):
    learner: str = Field(description="The account name or e-mail address, as exports show it.")
    identifier: str = Field(description="The canonical identifier, which is unique.")


def naming(student: Student) -> dict[str, Any]:
    return {"learner": student.learner, "identifier": student.key}
