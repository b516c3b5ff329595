"""Pages from templates."""

from pathlib import Path
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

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


def render(
    request: Request, words: Translator, template: str, status: int = 200, **values: object
) -> HTMLResponse:
    def query(**changes: object) -> str:
        """This page's query with these changes; None takes a parameter out."""
        merged = {**request.query_params, "lang": None, **changes}
        return "?" + urlencode({name: value for name, value in merged.items() if value is not None})

    page = _TEMPLATES.get_template(template)
    response = HTMLResponse(
        page.render(request=request, t=words, query=query, languages=LANGUAGES, **values), status
    )
    if request.query_params.get("lang") == words.language:
        request.app.state.portal.set_cookie(response, LANGUAGE_COOKIE, words.language, "/", _YEAR_S)
    return response
