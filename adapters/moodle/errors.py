"""Turns Moodle's failures into errors that name the remedy."""

import msgspec

from lector.adapters.moodle.responses import ErrorReply
from lector.scoring.errors import LectorError

PHP_ERROR = "exception"
"""The code of a failure inside Moodle, to which it gives no code of its own."""

_NEW_TOKEN = "Make a new token, and put it in moodle.token."
_ROLE = "Give the token's user its role in this course, its category or the whole site."
_REMEDIES = {
    "invalidtoken": f"The token is wrong, revoked or expired. {_NEW_TOKEN}",
    "accessexception": (
        "The token has expired, or its service lacks this function or may not download files: "
        "`lector doctor` shows which."
    ),
    "errorcoursecontextnotvalid": _ROLE,
    "requireloginerror": _ROLE,
    "nopermissions": "Allow that capability in the role of the token's user.",
    "invalidrecord": "It may just have been deleted; if this lasts, check moodle.courses.",
    "filenotfound": "Check that the file opens in Moodle, and upload it again if not.",
    "sitemaintenance": "Nothing is lost: wait for the maintenance to end.",
    "sitepolicynotagreed": "Log in once as the token's user, and agree to the site's policies.",
    "usernotfullysetup": "Fill in the required profile fields of the token's user.",
}


class MoodleError(LectorError):
    """A request to Moodle failed. `code` is Moodle's error code, if it gave one."""

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


def reply_error(what: str, body: bytes, token: str) -> MoodleError | None:
    """Return the error that this body holds, if it is one."""
    try:
        reply = msgspec.json.decode(body, type=ErrorReply)
    except (ValueError, RecursionError):
        return None
    if not (code := reply.errorcode or (reply.exception and PHP_ERROR)):
        return None
    text = f"{(reply.message or reply.error).rstrip('.')} ({code})".replace(token, "***")
    message = f"Moodle refused {what}: {' '.join(text[:300].split())}. {_REMEDIES.get(code, '')}"
    return MoodleError(message.strip(), code)


def bad_status(what: str, status: int) -> MoodleError:
    if status == 503:
        remedy = "It is in maintenance or overloaded, and is asked again at the next refresh."
    elif status == 429 or status >= 500:
        remedy = "If this lasts, lower moodle.requests_per_s, or see the web server's log."
    elif status < 400:
        remedy = "The token follows no redirect: set moodle.url to the site's own address (its wwwroot)."
    else:
        remedy = "Check moodle.url, and that web services and the REST protocol are enabled."
    return MoodleError(f"Moodle answered {what} with HTTP {status}. {remedy}")


def web_page(what: str) -> MoodleError:
    return MoodleError(
        f"Moodle sent a web page or other text in place of {what}. Check moodle.url, and let requests "
        "to /webservice/ pass any login page or proxy in front of the site."
    )
