"""The `[readers]` group of settings, which says how incoming statements are parsed."""

import re
from typing import Literal

from pydantic import Field, field_validator

from lector.scoring.settings_base import SettingsGroup, Zone


class CustomDialect(SettingsGroup):
    """A dialect that is not built in. A place is the list of keys that leads to a value."""

    name: str = Field(min_length=1, description="The name under which `lector doctor` counts its statements.")
    verbs: dict[str, Literal["open", "move", "stay", "close"]] = Field(
        min_length=1, description="What each of its verb IRIs does: open, move, stay or close."
    )
    page: tuple[str, ...] = Field(min_length=1, description="The place of the page number.")
    page_is: Literal["left", "shown"] = Field(description="Whether a move gives the page left or shown.")
    page_pattern: str | None = Field(
        default=None,
        description="A regular expression whose first group cuts the page number out of its value.",
    )
    first_page: Literal[0, 1] = Field(
        default=1, description="The number that the reader gives the first page."
    )
    material: tuple[str, ...] = Field(default=("object", "id"), description="The place of the material's id.")
    material_pattern: str | None = Field(
        default=None,
        description="A regular expression that this reader's materials match; its first group is the id.",
    )
    course: tuple[str, ...] = Field(
        default=(),
        description="The place of the course's id; by default, the course among the context activities.",
    )

    @field_validator("page_pattern", "material_pattern")
    @classmethod
    def _has_a_group(cls, pattern: str | None) -> str | None:
        try:
            if pattern is not None and not re.compile(pattern).groups:
                raise ValueError("must put the wanted part in parentheses, as in 'page=([0-9]+)'")
        except re.error as error:
            raise ValueError(f"must be a regular expression: {error}") from error
        return pattern


class ReaderSettings(SettingsGroup):
    """Limits on a record, what statements leave unsaid, and further readers."""

    max_record_bytes: int = Field(
        default=8 * 2**20, ge=1024, description="A larger Kafka value, or statement in a file, is rejected."
    )
    max_nesting: int = Field(
        default=64, ge=8, le=200, description="A statement nested more deeply is rejected."
    )
    jump_page: Literal["left", "shown"] = Field(
        default="left",
        description="Whether the page of BookRoll's *_JUMP operations is the page left or shown.",
    )
    assumed_time_zone: Zone = Field(
        default="UTC", description="The zone of statement time stamps that have none."
    )
    described: tuple[CustomDialect, ...] = Field(
        default=(), description="Further readers, tried before the built-in dialects."
    )
