"""Reads a form with files. Its body may be as large as a deck, so it is read only for an editing teacher."""

import secrets
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile
from starlette.types import Message

from lector.adapters.documents.limits import MEGABYTE
from lector.connector.config.settings import Settings
from lector.connector.pipeline.uploads import MOST_UPLOADS, SUFFIXES, SentFile
from lector.connector.web.context import PageError
from lector.connector.web.current_user import TheUser, require_editor

OWN_LIMIT = 2**63
"""Lifts the site's limit from a route that takes `TheUpload`, which applies the settings' limit itself."""
MOST_FILES, FORMS_PER_MINUTE = 50, 30
_FIELD_BYTES = 64 * 1024


@dataclass(frozen=True, slots=True)
class UploadForm:
    fields: FormData
    files: list[SentFile]

    def texts(self, name: str) -> list[str]:
        return [value for value in self.fields.getlist(name) if isinstance(value, str)]


def upload_limits(settings: Settings) -> dict[str, object]:
    """Return the limits that a page states beside its file field."""
    return {
        "suffixes": SUFFIXES,
        "megabytes": f"{settings.decks.max_megabytes:g}",
        "bytes": int(settings.decks.max_megabytes * MEGABYTE),
        "files": MOST_FILES,
        "uploads": MOST_UPLOADS,
    }


async def _upload_form(user: TheUser) -> AsyncIterator[UploadForm]:
    require_editor(user)
    user.context.limit_rate(FORMS_PER_MINUTE, "upload", user.course.number)
    request, left = user.request, int(user.settings.decks.max_megabytes * MEGABYTE) + _FIELD_BYTES
    if int(request.headers.get("content-length", 0)) > left:
        raise PageError(413, "upload_too_large")

    async def receive() -> Message:
        """Count the bytes too, since a body that comes in chunks states no length."""
        nonlocal left
        message = await request.receive()
        if (left := left - len(message.get("body", b""))) < 0:
            raise PageError(413, "upload_too_large")
        return message

    async with Request(request.scope, receive).form(max_files=MOST_FILES) as fields:
        sent = str(fields.get("form_token")).encode(errors="replace")
        if not any(secrets.compare_digest(sent, token.encode()) for token in user.form_tokens):
            raise PageError(403, "old_form")
        files = (one for one in fields.getlist("file") if isinstance(one, UploadFile))
        yield UploadForm(fields, [SentFile(one.filename, one.file) for one in files if one.filename])


TheUpload = Annotated[UploadForm, Depends(_upload_form)]
