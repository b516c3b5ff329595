"""Parses views of a Book's chapters, of Pages and of files, from Moodle's xAPI log store, 4.7 and later."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl

from lector.adapters.parsed_records import Action
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import InvalidStatement, Statement
from lector.adapters.xapi.validation import context_activities, material, page
from lector.scoring.reading.events import MOVE, OTHER, Material

VIEWED = "http://id.tincanapi.com/verb/viewed"
_BOOK = re.compile(r"/mod/book/(view|edit|tool/print/index)\.php\?([^#]*)")
_PAGE = re.compile(r"/mod/page/view\.php\?(?:[^#]*[&;])?(id=[0-9]+)")
_FILE = re.compile(r"/mod/resource/view\.php\?(?:[^#]*[&;])?(id=[0-9]+)")


def read(statement: Statement, raw: bytes, settings: ReaderSettings) -> Action | None:
    address = statement.object.id
    if "/mod/page/" in address and statement.verb.id == VIEWED and (script := _PAGE.search(address)):
        page_id = f"{address[: script.start()]}/mod/page/view.php?{script[1]}"
        return MOVE, material(page_id, context_activities(statement).course, "", False), None, 1, None
    if "/mod/book/" not in address or not (script := _BOOK.search(address)):
        return None
    query = dict(parse_qsl(script[2].replace("&amp;", "&"), keep_blank_values=True))
    if "id" not in query:
        return None
    book_id = f"{address[: script.start()]}/mod/book/view.php?id={query['id']}"
    book = material(book_id, context_activities(statement).course, "", False, True)
    if statement.verb.id == VIEWED and script[1] == "view" and "chapterid" in query:
        return MOVE, book, None, page(query["chapterid"], "chapterid"), None
    return OTHER, book, None, None, None


def viewed_file(statement: Statement) -> Material | None:
    """Return the file that a statement says was opened. Moodle tells no page, duration or closing."""
    address = statement.object.id
    if statement.verb.id == VIEWED and (script := _FILE.search(address)):
        with suppress(InvalidStatement):
            file_id = f"{address[: script.start()]}/mod/resource/view.php?{script[1]}"
            return material(file_id, context_activities(statement).course)
    return None
