"""The changes that a teacher makes to a course's topics and units."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from lector.scoring.settings_base import SettingsGroup


class SlideName(SettingsGroup):
    """Names a slide by its title, which follows it through revisions, or else by its page."""

    title: str = Field(default="", max_length=1000, description="The slide's title, or else its first line.")
    nth: int | None = Field(default=None, ge=1, description="Which of the slides with that title, from 1.")
    page: int | None = Field(
        default=None, ge=1, description="The page. Beside a title, the nearest is taken."
    )


def _slide_name(value: object) -> object:
    """Accept a title or a page by itself."""
    if isinstance(value, str) and value.strip():
        return {"title": value}
    if type(value) is int:
        return {"page": value}
    if isinstance(value, SlideName) or (isinstance(value, dict) and any(value.values())):
        return value
    raise ValueError("must be a slide's title in quotation marks, or a page number")


NamedSlide = Annotated[SlideName, BeforeValidator(_slide_name)]


class UnitChoice(SettingsGroup):
    """A unit that a teacher wants. It splits a unit, joins several, or renames one."""

    start: NamedSlide = Field(description="The slide with which the unit starts.")
    through: NamedSlide | None = Field(default=None, description="A later slide that is still in the unit.")
    name: str = Field(default="", max_length=200, description="The unit's name, if not the one it is given.")


class PhraseChoices(SettingsGroup):
    """Topics to pin and to hide, and groups to merge under their first phrase."""

    pin: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    merge: tuple[tuple[str, ...], ...] = ()


class TopicChoices(PhraseChoices):
    """A teacher's choices of topics, and of units by the deck's `name`. A later choice of a unit wins."""

    # The JSON is part of `ModelConfig.text`, where an added key would give every course a new matrix version.
    units: dict[str, tuple[UnitChoice, ...]] = Field(default={}, exclude_if=lambda units: not units)
