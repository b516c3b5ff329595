"""Reads the settings from a TOML file and from LECTOR_ variables, which win."""

import os
import tomllib
from contextlib import chdir
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, SecretStr, ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import SettingsError

from lector.connector.config.settings import PREFIX, Settings
from lector.scoring.errors import UsageError
from lector.scoring.settings_base import SettingsGroup

_DEFAULT_FILE = Path("lector.toml")
_FILE_VARIABLE = "LECTOR_CONFIG"
_Value = TypeVar("_Value")


def load_settings(config: Path | None = None) -> Settings:
    """Read `config`, else $LECTOR_CONFIG, else lector.toml if there is one. Raises UsageError.

    Relative paths start at the file's folder.
    """
    path = config or Path(os.environ.get(_FILE_VARIABLE) or _DEFAULT_FILE)
    given = _read(path) if config or path != _DEFAULT_FILE or path.exists() else {}
    _check_names(given)
    with chdir(path.parent):
        try:
            settings = _anchored(Settings(**given))
        except ValidationError as error:
            raise UsageError(explain(error, Settings)) from None
        except SettingsError as error:
            raise UsageError(
                f'{error}: a variable gives a list or table as JSON, such as ["a", "b"]'
            ) from None
        if "://" in settings.database():
            return settings
        return settings.model_copy(update={"db": SecretStr(str(_anchored(Path(settings.database()))))})


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read the settings in {path}: {error}") from None


def _check_names(given: dict[str, Any]) -> None:
    """Refuse unknown names. pydantic-settings would ignore them, or obey keys such as `_env_file`."""
    for name in given.keys() - Settings.model_fields.keys():
        raise UsageError(unknown_name(name, name, Settings))
    for variable in os.environ.keys() - {_FILE_VARIABLE}:
        name, nested, _ = variable.removeprefix(PREFIX).lower().partition("__")
        field = Settings.model_fields.get(name)
        if variable.startswith(PREFIX) and (
            field is None or (nested and not isinstance(field.default, SettingsGroup))
        ):
            hint = "; two underscores separate a group from its setting, as in LECTOR_KAFKA__SERVERS"
            raise UsageError(unknown_name(variable, name, Settings) + hint)


def _anchored(value: _Value) -> _Value:
    """Return the same value, with every path in it made absolute."""
    changed: Any = value
    if isinstance(value, Path):
        changed = value.expanduser().absolute()
    elif isinstance(value, tuple):
        changed = tuple(map(_anchored, value))
    elif isinstance(value, BaseModel):
        paths = {name: new for name, old in value if (new := _anchored(old)) != old}
        changed = value.model_copy(update=paths)
    return changed  # type: ignore[no-any-return]


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    return "\n".join(dict.fromkeys(_problem(details, model) for details in error.errors()))


def unknown_name(shown: str, name: str, group: type[BaseModel]) -> str:
    valid = list(group.model_fields)
    guess = "".join(f" (did you mean {close}?)" for close in get_close_matches(name, valid, n=1))
    return f"unknown setting {shown}{guess}; valid there: {', '.join(valid)}"


def _problem(details: ErrorDetails, model: type[BaseModel]) -> str:
    location = details["loc"]
    shown = ".".join(map(str, location))
    if details["type"] != "extra_forbidden":
        return f"wrong setting {shown}: {details['msg'].removeprefix('Value error, ')}"
    for step in location[:-1]:
        if field := model.model_fields.get(str(step)):
            model = _group_in(field.annotation) or model
    return unknown_name(shown, str(location[-1]), model)


def _group_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_group_in, get_args(annotation))), None)
