"""Renders pages from templates, and splits long lists over several pages."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from math import ceil
from operator import attrgetter
from pathlib import Path
from typing import Generic, TypeVar
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lector.connector.access import annotations
from lector.connector.web.i18n import LANGUAGE_COOKIE, LANGUAGES, Translator

_YEAR_S = 365 * 86_400
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
# Jinja's own `groupby` sorts, and would lose the course page's order.
_TEMPLATES.globals["by_section"] = partial(groupby, key=attrgetter("section"))
_TEMPLATES.globals["annotation_limits"] = annotations.LIMITS


def render(
    request: Request, translator: Translator, template: str, status: int = 200, **values: object
) -> HTMLResponse:
    def query(**changes: object) -> str:
        """Return this page's query string with these changes. None removes a parameter."""
        merged = {**request.query_params, "lang": None, **changes}
        return "?" + urlencode({name: value for name, value in merged.items() if value is not None})

    values |= {"request": request, "t": translator, "query": query, "languages": LANGUAGES}
    response = HTMLResponse(_TEMPLATES.get_template(template).render(values), status)
    if request.query_params.get("lang") == translator.language:
        request.app.state.context.set_cookie(response, LANGUAGE_COOKIE, translator.language, "/", _YEAR_S)
    return response


_Item = TypeVar("_Item")


class PageSlice(Generic[_Item]):
    """One page of a list. Everything counts from 1, and a number past either end gives that end's page."""

    def __init__(self, items: Sequence[_Item], number: int, size: int) -> None:
        self.total = len(items)
        self.count = max(ceil(self.total / size), 1)
        self.number = min(max(number, 1), self.count)
        self.first, self.last = (self.number - 1) * size + 1, min(self.number * size, self.total)
        self._items = items[self.first - 1 : self.last]

    def __iter__(self) -> Iterator[_Item]:
        return iter(self._items)
