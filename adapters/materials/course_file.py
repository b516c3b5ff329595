"""Reading course.toml."""

import tomllib
from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from lector.adapters.materials.course_config import CourseDescription, DeckDescription, Lecture, WeeklyLecture
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.settings_base import SettingsGroup
from lector.scoring.topic_choices import TopicChoices

_TABLES: dict[str | int, type[SettingsGroup]] = {
    "lectures": Lecture,
    "weekly": WeeklyLecture,
    "decks": DeckDescription,
    "topics": TopicChoices,
}
_EXPECTED = {
    "tuple_type": "must be a list in square brackets",
    "string_type": "must be text in quotation marks",
    "model_type": "must be a table",
    "dict_type": "must be a table",
    "missing": "is missing",
}


def read_course_file(path: Path) -> CourseDescription:
    """Raises UsageError that names each wrong key or value and what would be valid."""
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
        if place[0] == "decks" and isinstance(error["input"], dict):
            return f'a file name with a dot goes in quotation marks: [decks."{name.removeprefix("decks.")}"]'
        keys = list((_TABLES[place[0]] if len(place) > 1 else CourseDescription).model_fields)
        guess = get_close_matches(str(place[-1]).lower(), keys, n=1)
        hint = f" (did you mean {guess[0]}?)" if guess else ""
        return f"{name} is unknown{hint}: the keys there are {', '.join(keys)}"
    reason = _EXPECTED.get(error["type"], error["msg"].removeprefix("Value error, "))
    return f"{name}: {reason}" if name else reason
