"""Calls Moodle's web services. The token travels in POST bodies only, and only to the site."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import httpx
import msgspec

from lector.adapters.moodle.errors import MoodleError, bad_status, reply_error, web_page
from lector.adapters.moodle.responses import SiteInfo
from lector.adapters.moodle.settings import MoodleSettings
from lector.scoring.errors import UsageError

T = TypeVar("T")

SITE_INFO = "core_webservice_get_site_info"
COURSES = "core_course_get_courses_by_field"
CONTENTS = "core_course_get_contents"
USERS = "core_enrol_get_enrolled_users"
GRADES = "gradereport_user_get_grade_items"
QUIZZES = "mod_quiz_get_quizzes_by_courses"
ASSIGNMENTS = "mod_assign_get_assignments"
H5P_ACTIVITIES = "mod_h5pactivity_get_h5pactivities_by_courses"
COURSE_STATE = "core_courseformat_get_state"
CATEGORIES = "core_course_get_categories"
GROUPINGS = "core_group_get_groupings"
COURSE_MODULE = "core_course_get_course_module"

_MAX_REPLY_BYTES = 200_000_000
_MAX_ERROR_BYTES = 1_000_000
_TIMEOUTS_PER_TRANSFER = 10


class MoodleClient:
    """Calls one site, from any thread. Every failure is a MoodleError that names the remedy."""

    def __init__(self, settings: MoodleSettings) -> None:
        if not settings.url or not settings.token:
            raise UsageError("Moodle needs both moodle.url and moodle.token (or LECTOR_MOODLE__TOKEN).")
        self.url = settings.url
        self._settings = settings
        self._token = settings.token.get_secret_value().strip()
        self._http = httpx.Client(timeout=settings.timeout_s, follow_redirects=False)
        self._turn = threading.Lock()
        self._next_request = 0.0

    def close(self) -> None:
        self._http.close()

    def call(self, function: str, reply: type[T], arguments: Mapping[str, object] | None = None) -> T:
        """Call a function and decode its reply. Name array arguments as Moodle does: `courseids[0]`."""
        form = {"wstoken": self._token, "wsfunction": function, "moodlewsrestformat": "json"}
        form |= {name: str(value) for name, value in (arguments or {}).items()}
        with self._post(f"{self.url}/webservice/rest/server.php", form, {}, function) as response:
            body = b"".join(self.chunks(response, _MAX_REPLY_BYTES, function))
        if error := reply_error(function, body, self._token):
            raise error
        try:
            return msgspec.json.decode(body, type=reply, strict=False)
        except msgspec.ValidationError as error:
            raise MoodleError(f"Moodle's reply to {function} has an unknown form: {error}.") from None
        except (ValueError, RecursionError):
            raise web_page(f"its reply to {function}") from None

    @contextmanager
    def download(self, address: str, what: str, sha1: str | None = None) -> Iterator[httpx.Response]:
        """Open a file's download. The response's status is 304 if the file still has this SHA-1."""
        if not self._serves(address):
            raise MoodleError(
                f"Moodle lists {what} at an address outside {self.url}, where the token is not sent. "
                "Set moodle.url to the site's own address (its wwwroot)."
            )
        headers = {"If-None-Match": f'"{sha1}"'} if sha1 else {}
        with self._post(address, {"token": self._token}, headers, what) as response:
            if response.status_code == 200 and "json" in response.headers.get("content-type", ""):
                raise self._reply_error(response, what) or web_page(what)
            yield response

    def chunks(self, response: httpx.Response, max_bytes: float, what: str) -> Iterator[bytes]:
        """Yield the body, cut short by an error if it grows too long or trickles without end."""
        size, deadline = 0, time.monotonic() + _TIMEOUTS_PER_TRANSFER * self._settings.timeout_s
        for chunk in response.iter_bytes():
            size += len(chunk)
            if size > max_bytes:
                raise MoodleError(f"Moodle sent over {max_bytes:,.0f} bytes for {what}.", "toolarge")
            if time.monotonic() > deadline:
                raise MoodleError(f"Moodle sent {what} too slowly. Raise moodle.timeout_s.")
            yield chunk

    def check(self) -> list[str]:
        """List what the token's service lacks, with remedies. Raises MoodleError if it cannot be asked."""
        info = self.call(SITE_INFO, SiteInfo)
        offered = {function.name for function in info.functions}
        needed = [COURSES, CONTENTS, USERS, *([GRADES] if self._settings.grades else [])]
        problems = []
        if missing := [function for function in needed if function not in offered]:
            problems.append(
                f"The token's service lacks {', '.join(missing)}. Add them under Site administration > "
                "Server > Web services > External services > Functions."
            )
        if not info.downloadfiles:
            problems.append('The token\'s service may not download files. Tick "Can download files" in it.')
        if info.siteurl.rstrip("/") != self.url:
            problems.append(f"Moodle calls itself {info.siteurl}. Set moodle.url to that address.")
        return problems

    def _serves(self, address: str) -> bool:
        prefix = f"{self.url}/webservice/pluginfile.php"
        try:
            # httpx resolves `..`, so the address is judged as it would be sent.
            return str(httpx.URL(address)).startswith((f"{httpx.URL(prefix)}/", f"{httpx.URL(prefix)}?"))
        except httpx.InvalidURL:
            return False

    @contextmanager
    def _post(
        self, address: str, form: dict[str, str], headers: dict[str, str], what: str
    ) -> Iterator[httpx.Response]:
        self._wait_for_turn()
        try:
            with self._http.stream("POST", address, data=form, headers=headers) as response:
                if response.status_code != 200 and not (headers and response.status_code == 304):
                    raise self._reply_error(response, what) or bad_status(what, response.status_code)
                yield response
        except httpx.TimeoutException:
            seconds = self._settings.timeout_s
            raise MoodleError(f"Moodle took over {seconds:g} s for {what}. Raise moodle.timeout_s.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error).replace(self._token, "***").rstrip(".")
            raise MoodleError(f"Moodle at {self.url} failed on {what}: {cause}. Check moodle.url.") from None

    def _reply_error(self, response: httpx.Response, what: str) -> MoodleError | None:
        return reply_error(what, b"".join(self.chunks(response, _MAX_ERROR_BYTES, what)), self._token)

    def _wait_for_turn(self) -> None:
        with self._turn:
            time.sleep(max(0.0, self._next_request - time.monotonic()))
            self._next_request = time.monotonic() + 1 / self._settings.requests_per_s
