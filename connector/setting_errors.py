"""Says which setting is wrong and what would be valid, without repeating its value."""

from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails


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
