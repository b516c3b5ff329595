"""What a user sees of a site. The recorder asks this of a release, and the tests ask it of today's code."""

import csv
import inspect
import io
import json
import tomllib
import typing
from contextlib import chdir, suppress
from unittest.mock import patch

import pandas as pd
import typer
from prometheus_client.parser import text_string_to_metric_families
from pydantic import BaseModel, SecretStr
from pydantic_settings import BaseSettings

from lector.connector import library
from tests.release.compare import as_set, without_wording


def output(site, command):
    """A command's JSON or CSV."""
    text = site.lector(*command.split()).replace(str(site.folder), "")
    return without_wording(json.loads(text) if "--json" in command else _table(text))


def _table(text):
    rows = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    return [{name: _number_or_text(cell) for name, cell in row.items()} for row in rows]


def _number_or_text(cell):
    with suppress(ValueError):
        return float(cell)
    return cell


def reply(server, access, request):
    """The answer to a request such as "GET /teacher/1/", sent with the session or token that it needs."""
    method, path = request.split()
    role = access.get(path.split("/")[1], {})
    form = {"form_token": role["form_token"]} if role and method == "POST" else None
    answer = server.request(method, path, session=role.get("session"), token=access["token"], data=form)
    kind = answer.headers.get("content-type", "").partition(";")[0]
    seen = {"status": answer.status_code, "type": kind}
    if answer.is_success and kind in ("application/json", "text/csv") and not path.endswith("/clock"):
        seen["body"] = without_wording(_table(answer.text) if kind == "text/csv" else answer.json())
    return seen


def openapi(server):
    """Operations and schemas, without their prose."""
    return _keyed(server.request("GET", "/api/v1/openapi.json").json())


def _keyed(value, key=None):
    if isinstance(value, dict):
        prose = {name for name in ("description", "summary", "title") if isinstance(value.get(name), str)}
        return {name: _keyed(inner, name) for name, inner in value.items() if name not in prose}
    if not isinstance(value, list):
        return value
    if key == "parameters":
        return {parameter["name"]: _keyed(parameter) for parameter in value}
    return as_set(value) if key in ("required", "enum", "tags") else list(map(_keyed, value))


def metrics(server):
    """The type of each metric, and its samples with their labels."""
    return {
        family.name: {
            "type": family.type,
            "samples": as_set(f"{one.name}{sorted(one.labels.items())}" for one in family.samples),
        }
        for family in text_string_to_metric_families(server.probe("/metrics").text)
        if family.name.startswith("lector_") and not family.name.endswith("_created")
    }


def metrics_of_a_run(site, lrs):
    """The metrics of `lector run`, once it has polled an empty LRS and sent a batch."""
    lrs.start()
    lrs.clear()
    with site.running("run", **lrs_source(lrs)) as server:
        server.wait_for(lambda: not site.status()["sinks"][0]["queued"], "the outbox to empty")
        wanted = ("lector_events_total{", "lector_delivery_seconds_count{")
        server.wait_for(lambda: all(name in server.probe("/metrics").text for name in wanted), "a poll")
        return metrics(server)


def lrs_source(lrs):
    given = {"URL": lrs.url, "USERNAME": lrs.username, "PASSWORD": lrs.password}
    return {f"LECTOR_LRS_SOURCE__{name}": value for name, value in given.items()}


def statements_of(site, *command):
    """The statements that a command adds to the outbox, in their order."""
    ((last,),) = site.query("SELECT max(id) FROM statements")
    site.lector(*command)
    site.lector("process", "course", "nothing.jsonl", "--out", "all.jsonl")
    made = site.query(f"SELECT uuid FROM statements WHERE id > {last} ORDER BY id")
    written = map(json.loads, (site.folder / "all.jsonl").read_bytes().splitlines())
    by_id = {statement["id"]: statement for statement in written}
    return [by_id[uuid] for (uuid,) in made]


def commands(site):
    """Every command, with its arguments by position and its flags by name."""
    with patch.object(typer.Typer, "__call__", autospec=True) as called:
        site.lector()
    return dict(_commands("lector", typer.main.get_command(called.call_args.args[0])))


def _commands(name, command):
    hints = typing.get_type_hints(command.callback) if command.callback else {}
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    flags = [one for one in command.params if one.param_type_name == "option"]
    named = {f"argument {place}": one for place, one in enumerate(arguments, 1)}
    named |= {flag: one for one in flags for flag in (*one.opts, *one.secondary_opts)}
    described = {label: _parameter(one, hints.get(one.name)) for label, one in named.items()}
    yield name, described | {"required": [label for label, one in named.items() if one.required]}
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def _parameter(parameter, hint):
    return {
        "default": _plain(parameter.default),
        "values": 0 if getattr(parameter, "is_flag", False) else parameter.nargs,
        "repeats": parameter.multiple,
        "choices": as_set(_choices(hint)),
    }


def _choices(hint):
    if typing.get_origin(hint) is typing.Literal:
        return typing.get_args(hint)
    return [choice for inner in typing.get_args(hint) for choice in _choices(inner)]


def settings(site, file, **variables):
    """The settings that a command loads from this file and these variables."""
    loaded, load = [], BaseSettings.__init__

    def keep(self, **values):
        load(self, **values)
        loaded.append(self)

    unset = {"LECTOR_DB": "", "LECTOR_CACHE_DIR": "", "XDG_CACHE_HOME": ""}
    with patch.object(BaseSettings, "__init__", keep):
        site.lector("token", "list", "--config", file, "--db", site.db, **unset | variables)
    return _plain(loaded[0])


def as_variables(path):
    """The settings in a file, as LECTOR_ variables."""
    variables = {}
    for name, value in tomllib.loads(path.read_text()).items():
        group = {f"{name}__{key}": one for key, one in value.items()} if isinstance(value, dict) else None
        for key, one in (group or {name: value}).items():
            variables[f"LECTOR_{key.upper()}"] = one if isinstance(one, str) else json.dumps(one)
    return variables


def _plain(value):
    def encode(one):
        if isinstance(one, BaseModel):
            return one.model_dump(by_alias=True)
        return one.get_secret_value() if isinstance(one, SecretStr) else str(one)

    return json.loads(json.dumps(value, default=encode))


def library_names():
    """Each public name, with its parameters or the exceptions that catch it."""
    return {name: _signature(getattr(library, name)) for name in library.__all__}


def _signature(public):
    if isinstance(public, type) and issubclass(public, Exception):
        bases = (name for name in library.__all__ if getattr(library, name) in public.__mro__)
        return {"caught_as": as_set(bases)}
    parameters = inspect.signature(public).parameters.values()
    described = {
        one.name: {
            "kind": one.kind.name,
            "position": None if one.kind is one.KEYWORD_ONLY else place,
            "default": None if one.default is one.empty else _plain(one.default),
        }
        for place, one in enumerate(parameters)
    }
    return {"parameters": described, "required": [one.name for one in parameters if one.default is one.empty]}


def library_results(site):
    log = pd.read_csv(site.folder / "bookroll.csv")
    rule = library.Rule(idle_limit=60, credit_idle=True, min_visit=15)
    with chdir(site.folder):
        weights = library.matrix("course", method="titles")
        fixed = library.matrix("course", method="tfidf", topics=["tide", ["moon", "lunar"]])
    times = library.slide_times(log)
    frames = {
        "matrix": weights,
        "matrix of fixed topics": fixed,
        "slide_times": times,
        "slide_times by another rule": library.slide_times(log, rule=rule, jump_page="shown"),
        "topic_times": library.topic_times(times, weights),
    }
    return {name: _plain(frame.to_dict("records")) for name, frame in frames.items()}
