"""A loopback HTTP server that replays the replies recorded from Moodle 4.3.

    with serve_moodle(shared / "moodle-replies") as moodle:
        settings = MoodleSettings(url=moodle.url, token=moodle.token, courses=(2,))

The recordings give a file's size and SHA-1 only, so files are small PDFs made here, or those given to
`put_file`. `replay_wire` switches to the richer course in moodle-wire. `unrestricted` and `add_module`
make replies that were written from Moodle's source, not recorded.
"""

import hashlib
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

RECORDED_URL = "http://127.0.0.1:18180"
WIRE_URL = "http://127.0.0.1:8140"
_FUNCTIONS = (
    "core_webservice_get_site_info",
    "core_course_get_contents",
    "core_course_get_courses_by_field",
    "core_enrol_get_enrolled_users",
    "gradereport_user_get_grade_items",
)


@dataclass(frozen=True)
class Request:
    """`what` is the function's name, or "file" for a download."""

    what: str
    target: str
    form: dict
    status: int


def small_pdf(*pages):
    """A PDF with one line of ASCII text on each page."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for text in pages:
        stream = f"BT /F1 24 Tf 50 300 Td ({text}) Tj ET"
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
        page = f"/MediaBox[0 0 600 400]/Resources<</Font<</F1 3 0 R>>>>/Contents {len(objects)} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R{page}>>")
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return (
        f"{body}{table}trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF".encode()
    )


class Moodle:
    """Course 2 has a PDF resource (module 1), a folder (4) and a Book (5); users 3 to 5 study, 6 teaches.

    `replies` holds each function's body, or a function of the form that gives it, to edit at will. `faults`
    maps a function's name, "file" or "*" to the reply ({status, headers, body}) given in its place.
    `copies` are the ids of further courses with course 2's replies.
    """

    token = "0123456789abcdef0123456789abcdef"

    def __init__(self, recordings, url):
        self._recordings = recordings
        self.url = url
        self.replies = {name: self.recorded(name)["body"] for name in _FUNCTIONS}
        self.faults = {}
        self.requests = []
        self.copies = []
        self._bytes = {}

    def recorded(self, name):
        text = (self._recordings / f"{name}.json").read_text(encoding="utf-8")
        return json.loads(text.replace(RECORDED_URL, self.url))

    def wire(self, name, function, token="docs", place=0):
        """A reply in one of moodle-wire's `ws-*.json`; `place` chooses among several to the same function."""
        text = (self._recordings.parent / "moodle-wire" / f"ws-{name}.json").read_text(encoding="utf-8")
        calls = json.loads(text.replace(WIRE_URL, self.url))
        return [c["reply"] for c in calls if (c["function"], c["token"]) == (function, token)][place]

    def replay_wire(self, contents="contents"):
        """Answer as moodle-wire's course 2, whose contents are "contents" or "after-changes"."""
        for function in ("core_course_get_contents", "core_courseformat_get_state"):
            self.offer(function, self.wire(contents, function))
        for name, function in (("enrolled-users", _FUNCTIONS[3]), ("grade-items", _FUNCTIONS[4])):
            self.offer(function, self.wire(name, function))
        self.course.update(self.wire("course-list", _FUNCTIONS[2])["courses"][1])

    @property
    def sections(self):
        return self.replies["core_course_get_contents"]

    @property
    def course(self):
        return self.replies["core_course_get_courses_by_field"]["courses"][0]

    @property
    def downloads(self):
        """The addresses for which a whole file was sent."""
        return [r.target for r in self.requests if r.what == "file" and r.status == 200]

    def module(self, number):
        return next(m for section in self.sections for m in section["modules"] if m["id"] == number)

    def replay(self, contents):
        """Give another recording of the course's contents, such as "after_rename.contents"."""
        self.replies["core_course_get_contents"] = self.recorded(contents)["body"]

    def fail(self, what, recording):
        self.faults[what] = self.recorded(recording)

    def offer(self, function, reply):
        if function not in self.replies:
            self.replies["core_webservice_get_site_info"]["functions"].append({"name": function})
        self.replies[function] = reply

    def unrestricted(self, restricted_sections=()):
        """Answer as to a token that sees availability rules, in a course whose modules have none."""
        for section in self.sections:
            for module in section["modules"]:
                module.setdefault("availability", None)
        state = [
            {"id": str(s["id"]), "hasrestrictions": s["id"] in restricted_sections} for s in self.sections
        ]
        self.offer("core_courseformat_get_state", json.dumps({"section": state}))

    def add_module(self, number, modname="resource", **fields):
        module = {"id": number, "modname": modname, "name": f"Module {number}", "contextid": 100 + number}
        self.sections[-1]["modules"].append(module | {"visible": 1, "uservisible": True} | fields)

    def put_file(self, number, name, content, *, folder="/", modified=1_798_300_000):
        """Upload into a module: in place of a resource's file, or of a folder's file of that name."""
        module = self.module(number)
        area = f"{module['contextid']}/mod_{module['modname']}/content/{len(self._bytes) + 10}"
        address = f"{self.url}/webservice/pluginfile.php/{area}{quote(folder + name)}?forcedownload=1"
        self._bytes[unquote(urlsplit(address).path)] = content
        file = {"type": "file", "filename": name, "filepath": folder, "filesize": len(content)}
        file |= {"fileurl": address, "timemodified": modified, "sortorder": 0}
        others = module.get("contents", []) if module["modname"] == "folder" else []
        module["contents"] = [*(f for f in others if (f["filepath"], f["filename"]) != (folder, name)), file]
        return file

    def put_chapter(self, chapter, html, *, modified):
        file = next(f for f in self.module(5)["contents"] if f["filepath"] == f"/{chapter}/")
        file["timemodified"] = modified
        self._bytes[urlsplit(file["fileurl"]).path] = html.encode()

    def answer(self, target, form, headers):
        path = unquote(urlsplit(target).path)
        what = form.get("wsfunction", "") if path == "/webservice/rest/server.php" else "file"
        reply = self.faults.get(what) or self.faults.get("*")
        reply = reply or (self._file(path, form, headers) if what == "file" else self._function(what, form))
        self.requests.append(Request(what, target, form, reply["status"]))
        return reply

    def _function(self, name, form):
        if form.get("wstoken") != self.token:
            return self.recorded("error.invalid_token")
        if name not in self.replies:
            return self.recorded("error.function_not_in_service")
        if int(form.get("courseid", 2)) not in (2, *self.copies):
            return self.recorded("error.course_access_denied")
        body = self._courses(form) if name == "core_course_get_courses_by_field" else self.replies[name]
        body = body(form) if callable(body) else body
        return {"status": 200, "headers": {"content-type": "application/json"}, "body": body}

    def _courses(self, form):
        site, _, closed = self.recorded("courses_by_field.all")["body"]["courses"]
        copies = [self.course | {"id": number, "shortname": "", "idnumber": ""} for number in self.copies]
        courses = [site, self.course, closed, *copies]
        known = {str(course["id"]) for course in courses}
        if form.get("field") == "ids" and not known.issuperset(form["value"].split(",")):
            return self.wire("course-list", _FUNCTIONS[2], "wide", 1)
        if field := {"id": "id", "ids": "id", "category": "categoryid"}.get(form.get("field")):
            wanted = set(form["value"].split(","))
            courses = [course for course in courses if str(course[field]) in wanted]
        return {"courses": courses, "warnings": []}

    def _file(self, path, form, headers):
        if form.get("token") != self.token:
            return self.recorded("error.pluginfile_invalid_token")
        content = self._bytes.get(path) or self._made(path)
        if content is None:
            return self.recorded("error.pluginfile_missing")
        if ("/mod_book/" in path or "/mod_page/" in path) and path.endswith("/index.html"):
            return self.recorded("pluginfile.book_chapter") | {"body": content}
        etag = f'"{hashlib.sha1(content).hexdigest()}"'
        if headers.get("If-None-Match") == etag:
            return {"status": 304, "headers": {"etag": etag}, "body": b""}
        return {"status": 200, "headers": {"content-type": "application/pdf", "etag": etag}, "body": content}

    def _made(self, path):
        """A stand-in of the recorded size, which differs where the recorded files differ."""
        files = (f for section in self.sections for m in section["modules"] for f in m.get("contents", ()))
        file = next((f for f in files if unquote(urlsplit(f["fileurl"] or "").path) == path), None)
        if file is None or path.endswith(".png"):
            return None
        if "/mod_book/" in path:
            page = self.recorded("pluginfile.book_chapter")["body"]
            return page.replace("Fourier transform", file["content"]).encode()
        if "/mod_page/" in path:
            return self.wire("contents", "mod_page_get_pages_by_courses", "wide")["pages"][0][
                "content"
            ].encode()
        return small_pdf(f"Sampling theorem {file['filesize']}").ljust(file["filesize"], b"\n")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        reply = self.server.moodle.answer(self.path, form, self.headers)
        body = reply["body"]
        if "json" in reply["headers"].get("content-type", ""):
            body = json.dumps(body)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply["status"])
        for name, value in (reply["headers"] | {"content-length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serve_moodle(recordings):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.moodle = Moodle(recordings, f"http://127.0.0.1:{server.server_port}")
        thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
        thread.start()
        try:
            yield server.moodle
        finally:
            server.shutdown()
            thread.join()
