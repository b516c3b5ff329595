"""Pages that go on after a key, so that rows which arrive meanwhile shift nothing."""

from collections.abc import Iterable
from itertools import islice
from typing import Generic, TypeVar

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, Field

Item = TypeVar("Item")
Key = tuple[int, ...]
CURSOR = r"^-?[0-9]{1,18}(_-?[0-9]{1,18}){0,3}$"


class Paged(BaseModel):
    # A misspelt filter would give everybody's data.
    model_config = ConfigDict(extra="forbid")

    limit: int = Field(500, ge=1, le=5000, description="The most items in a page.")
    cursor: str | None = Field(None, pattern=CURSOR, description="The `next` of the page before.")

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
    """`keyed` is in the order of its keys, which have so many parts."""
    after = asked.key(parts)
    taken = list(islice((pair for pair in keyed if after is None or pair[0] > after), asked.limit + 1))
    following = cursor_of(taken[-2][0]) if len(taken) > asked.limit else None
    return Page(items=[item for _, item in taken[: asked.limit]], next=following)
