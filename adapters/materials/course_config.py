"""Parses the description of a course: its course.toml, or an override in the settings."""

import re
import tomllib
from datetime import date, datetime, time
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from lector.adapters.csv.datetimes import parse_clock, parse_day, parse_time
from lector.adapters.documents.markdown.tools import MarkdownTool
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.settings_base import SettingsGroup, Zone
from lector.scoring.topic_choices import PhraseChoices, SlideName, UnitChoice

_SUBTAGS = re.compile(r"(-[a-z]{4}\b)?(-[a-z]{2}\b|-\d{3}\b)?((?:-\w{5,8}\b|-\d\w{3}\b)*)")
"""A language tag's script, region and variants, in the order that BCP 47 allows."""
_MOODLE_PACKS = ("wp", "kids", "du")
"""Endings of Moodle's language packs that would pass for a region or a script."""
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_JAPANESE_WEEKDAYS = "月火水木金土日"


def is_iri(text: str) -> bool:
    return re.fullmatch(r'[A-Za-z][A-Za-z0-9+.-]*:[^\s<>"{}|\\^`]+', text) is not None


def _iri(text: str) -> str:
    if not is_iri(text):
        raise ValueError(
            "must be an IRI without spaces, such as https://moodle.example.org/course/view.php?id=7; "
            "other names go in `ids`"
        )
    return text


def _language(tag: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", tag):
        raise ValueError("must be a language tag, such as ja, en or en-GB")
    language, *rest = re.split("[-_]", tag.lower())
    parts = _SUBTAGS.match("".join(f"-{part}" for part in rest if part not in _MOODLE_PACKS))
    assert parts
    script, region, variants = parts.groups("")
    return language + script.title() + region.upper() + variants


def _day(value: object) -> date:
    day = parse_day(str(value))
    if not 1970 <= day.year < 2200:
        raise ValueError("must lie between 1970 and 2199")
    return day


def _moment(value: object) -> str:
    """Check a day and time, and keep it as text, since its zone may be given elsewhere."""
    text = value.isoformat() if isinstance(value, datetime) else str(value)
    if not re.search("[:時]", text):
        raise ValueError("must be a day and a time, such as 2024-04-08 09:00:00")
    parse_time(text, "UTC")
    return text


def _weekday(name: str) -> str:
    for weekday, japanese in zip(WEEKDAYS, _JAPANESE_WEEKDAYS, strict=True):
        if name.startswith(japanese) or (len(name) >= 3 and weekday.startswith(name.lower())):
            return weekday
    raise ValueError(f"must be one of {', '.join(WEEKDAYS)}")


def _texts(value: object) -> object:
    """Accept ids that are written as numbers, and a single id without brackets."""
    values = value if isinstance(value, list | tuple) else [value]
    return [str(one) if type(one) is int else one for one in values]


Day = Annotated[date, BeforeValidator(_day)]
TimeOfDay = Annotated[time, BeforeValidator(lambda value: parse_clock(str(value)))]
Moment = Annotated[str, BeforeValidator(_moment)]
Ids = Annotated[tuple[str, ...], BeforeValidator(_texts)]


class Lecture(SettingsGroup):
    """One lecture."""

    start: Moment = Field(description="The day and time at which it starts.")
    end: Moment = Field(description="The day and time at which it ends.")


class WeeklyLecture(SettingsGroup):
    """A lecture in every week from the course's first day to its last."""

    day: Annotated[str, AfterValidator(_weekday)] = Field(description="The day of the week.")
    start: TimeOfDay = Field(description="The time of day at which it starts.")
    end: TimeOfDay = Field(description="The time of day at which it ends.")
    skip: tuple[Day, ...] = Field(default=(), description="Days on which it does not take place.")

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.end <= self.start:
            raise ValueError("`end` must be later than `start`")
        return self


class DeckDescription(SettingsGroup):
    """How statements name one deck and its pages, and how it is split."""

    ids: Ids = Field(default=(), description="Material ids by which statements name the deck.")
    chapters: tuple[int, ...] = Field(
        default=(), description="Each page's Moodle Book chapter id, in page order."
    )
    markdown: MarkdownTool | None = Field(default=None, description="The tool that this deck is written for.")
    units: tuple[UnitChoice, ...] = Field(default=(), description="Units to split, join or rename.")


class CourseDescription(SettingsGroup):
    """What is said about a course. What is left out stays as the course source has it."""

    id: Annotated[str, AfterValidator(_iri)] | None = Field(default=None, description="The course's IRI.")
    title: str | None = Field(default=None, description="The name that people see.")
    language: Annotated[str, AfterValidator(_language)] | None = Field(
        default=None, description="The language of the slides, as a tag such as ja or en."
    )
    time_zone: Zone | None = Field(default=None, description="The zone of the course's days and lectures.")
    first_day: Day | None = Field(default=None, description="The first day of week 1.")
    last_day: Day | None = Field(default=None, description="The course's last day.")
    ids: Ids = Field(default=(), description="Further ids by which statements name the course.")
    lectures: tuple[Lecture, ...] = Field(default=(), description="Single lectures.")
    weekly: tuple[WeeklyLecture, ...] = Field(default=(), description="Lectures that recur every week.")
    markdown: MarkdownTool | None = Field(
        default=None, description="The tool that the Markdown decks are written for."
    )
    decks: dict[str, DeckDescription] = Field(default={}, description="Ids of decks, by file name.")
    topics: PhraseChoices | None = Field(default=None, description="Topics to pin, hide or merge.")

    @model_validator(mode="after")
    def _days_in_order(self) -> Self:
        if self.first_day and self.last_day and self.last_day < self.first_day:
            raise ValueError("`last_day` must not be before `first_day`")
        return self


_TABLES: dict[str | int, type[SettingsGroup]] = {
    "lectures": Lecture,
    "weekly": WeeklyLecture,
    "decks": DeckDescription,
    "topics": PhraseChoices,
    "units": UnitChoice,
    "start": SlideName,
    "through": SlideName,
}
_EXPECTED = {
    "tuple_type": "must be a list in square brackets",
    "string_type": "must be text in quotation marks",
    "model_type": "must be a table",
    "dict_type": "must be a table",
    "missing": "is missing",
}


def read_course_file(path: Path) -> CourseDescription:
    """Parse course.toml. Raises UsageError that names each wrong key or value and what would be valid."""
    try:
        return CourseDescription.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise LectorError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8, as TOML requires.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = 'Text, file names and times without seconds go in quotation marks: start = "9:00".'
        raise UsageError(f"{path} is not valid TOML: {error}. {hint}") from None
    except ValidationError as error:
        raise UsageError(f"{path}: {'; '.join(map(_explained, error.errors()))}.") from None


def _explained(error: ErrorDetails) -> str:
    place = error["loc"]
    name = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")
    if error["type"] == "extra_forbidden":
        if place[0] == "decks" and len(place) == 3 and isinstance(error["input"], dict):
            return f'a file name with a dot goes in quotation marks: [decks."{name.removeprefix("decks.")}"]'
        tables = (_TABLES[step] for step in reversed(place[:1] + place[2:-1]) if step in _TABLES)
        keys = list((next(tables) if len(place) > 1 else CourseDescription).model_fields)
        guess = get_close_matches(str(place[-1]).lower(), keys, n=1)
        hint = f" (did you mean {guess[0]}?)" if guess else ""
        return f"{name} is unknown{hint}: the keys there are {', '.join(keys)}"
    reason = _EXPECTED.get(error["type"], error["msg"].removeprefix("Value error, "))
    return f"{name}: {reason}" if name else reason
