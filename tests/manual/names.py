"""The commands, settings and metrics that exist."""

from pathlib import Path
from typing import get_args

from pydantic import BaseModel
from typer.main import get_command

from lector.connector.cli.main import build_app
from lector.connector.config.settings import Settings
from lector.connector.service.metrics import Metrics

ROOT = Path(__file__).resolve().parents[2]


def commands(command=None, words=()):
    """Each command's words, and its click command."""
    command = command or get_command(build_app())
    below = getattr(command, "commands", {})
    return {words: command} | {
        k: v for name, sub in below.items() for k, v in commands(sub, (*words, name)).items()
    }


COMMANDS = commands()


def unknown_in(call):
    """The words of a call, less `lector`, that are no command or flag of it."""
    words = max((words for words in COMMANDS if tuple(call[: len(words)]) == words), key=len)
    flags = {"--help", *(flag for parameter in COMMANDS[words].params for flag in parameter.opts)}
    rest = call[len(words) :]
    lost = [word for word in rest[:1] if hasattr(COMMANDS[words], "commands") and word[0].islower()]
    return lost + [word for word in rest if word.startswith("--") and word.partition("=")[0] not in flags]


def settings(model=Settings, prefix=""):
    """Each setting's field by its dotted name. A list of tables counts as one setting."""
    found = {}
    for name, field in model.model_fields.items():
        group = not get_args(field.annotation) and issubclass(field.annotation, BaseModel)
        found |= settings(field.annotation, f"{prefix}{name}.") if group else {prefix + name: field}
    return found


def variables():
    return {"LECTOR_CONFIG", *("LECTOR_" + name.upper().replace(".", "__") for name in settings())}


def metrics(store):
    families = [family for family in Metrics(store).registry.collect() if family.name.startswith("lector_")]
    return {family.name + "_total" * (family.type == "counter") for family in families}
