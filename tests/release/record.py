"""Records a release in a folder of its own, which every test here then runs on.

Make the next numbered folder, copy `every-setting.toml` into it and add the new settings. Add new commands
with data, and new routes, to the lists below. Then, from this repository's root and with the test servers
installed:

    PYTHONPATH=CHECKOUT_OF_THE_RELEASE/.mypy python -m tests.release.record tests/release/0002

A folder is never recorded again with later code.
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

import itsdangerous
from kafka import KafkaProducer, TopicPartition
from lxml import html

from lector.connector import library
from tests.release import inputs, observe
from tests.release.site import Site
from tests.services.broker import Kafka
from tests.services.lrs import LearningLocker
from tests.services.postgres import Postgres

COMMANDS = (
    "status --json",
    *(f"export {table}" for table in ("slide-times", "topic-times", "preferences", "rejected")),
    "token list",
    "review s13",
    "risk score --week 1",
    "risk score --week 2",
    "risk train --json --grades grades.csv",
)
_TEACHERS = ("", "contact", "skipped", "slides", "prerequisites", "topics", "downloads", "students/2")
_DOWNLOADS = ("heat-map", "topic-times", "slide-times", "matrix")
# A Markdown deck has no pictures, so the refusal of a wrong width stands for that route.
_READER = ("decks", "decks/1", "decks/1/1.png?width=7", "clock")
_API = ("", "/topics", "/matrix", "/topic-times", "/changes", "/preferences", "/risk?week=2", "/review")
REQUESTS = (
    *(f"GET {path}" for path in ("/", "/enter", "/lti", "/lti/keys", "/lti/login", "/static/page.css")),
    *(f"POST {path}" for path in ("/lti/login", "/lti/launch", "/teacher/1/topics", "/student/1/reading")),
    *(f"GET /teacher/1/{page}" for page in _TEACHERS),
    *(f"GET /teacher/1/downloads/{table}.csv" for table in _DOWNLOADS),
    "GET /student/1/",
    *(f"GET /{role}/1/{page}" for role in ("teacher", "student") for page in _READER),
    *(f"POST /{role}/1/leave" for role in ("teacher", "student")),
    "GET /api/v1/courses",
    *(f"GET /api/v1/courses/1{route}" for route in _API),
)
CHOICES = {"pin": ["harbour"], "hide": ["Homework"], "merge": ["Waves", "Swell"]}
PROCESS = [
    "process",
    "course",
    "week-1.jsonl.gz",
    "bookroll.csv",
    "week-2.jsonl.gz",
    "--roster",
    "roster.csv",
]

# The store is written on a clock that stands just after the simulated reading, so that all its times are past
# for any test. The release signs its tokens itself, but with an expiry in the year 9000.
_SHIFT_S = int((inputs.FIRST_DAY + timedelta(days=14)).timestamp() - time.time())
_PRELUDE = f"""
import time, itsdangerous
time.time_ns = lambda real=time.time_ns: real() + {_SHIFT_S} * 10**9
time.time = lambda: time.time_ns() / 1e9
def dumps(self, token, real=itsdangerous.URLSafeSerializer.dumps):
    return real(self, [*token[:2], 221_845_392_000, *token[3:]])
itsdangerous.URLSafeSerializer.dumps = dumps
"""


def write_store(site, kafka, lrs):
    """Use the site as an institution would. Returns the links, sessions, ticket and API token."""
    site.lector("process", "course", "week-1.jsonl.gz", "bookroll.csv", "--roster", "roster.csv")
    _revise_deck(site.folder)
    site.lector("process", "course", "nothing.jsonl")
    _read_kafka_and_lrs(site, kafka, lrs)
    with site.running("serve") as server:
        access = {
            "teacher": _enter(site, server, "--teacher"),
            "student": _enter(site, server, "--learner", "s04"),
        }
        reader = server.request("GET", "/student/1/decks/1", session=access["student"]["session"]).text
        view = json.loads(html.fromstring(reader).get_element_by_id("reader").get("data-view"))
        access["ticket"], access["ticket_ms"] = view["ticket"], view["now"]
        server.request("GET", "/lti/keys").raise_for_status()
        _choose_topics(site, server, access["teacher"])
    site.lector(*PROCESS)
    site.lector("forget", inputs.ERASED)
    site.lector("risk", "train", "--grades", "grades.csv")
    access["token"] = site.lector("token", "create", "early-warning", "--course", inputs.COURSE).strip()
    return access


def _revise_deck(folder):
    deck, changed_s = folder / "course/02-waves.md", (inputs.FIRST_DAY + timedelta(days=6.9)).timestamp()
    deck.write_text(inputs.markdown(inputs.DECKS[deck.name] | inputs.ADDED_SLIDE))
    os.utime(deck, (changed_s, changed_s))


def _read_kafka_and_lrs(site, kafka, lrs):
    """Leaves offsets, an offset gap and the LRS's checkpoint. The statements are repeats."""
    topic = kafka.new_topic(1)
    records = gzip.decompress((site.folder / "week-1.jsonl.gz").read_bytes()).splitlines()[:4]
    lrs.clear()
    lrs.post([json.loads(record) for record in records])
    variables = {
        "LECTOR_KAFKA__SERVERS": kafka.servers,
        "LECTOR_KAFKA__TOPICS": topic,
        "LECTOR_KAFKA__GROUP": topic,
    }
    read = "SELECT next FROM offsets, feeds WHERE feeds.cursor IS NOT NULL"
    for first_kept, end in ((0, 4), (6, 8)):
        with closing(KafkaProducer(bootstrap_servers=kafka.servers)) as producer:
            for record in records:
                producer.send(topic, record).get()
        with closing(kafka.admin()) as admin:
            admin.delete_records({TopicPartition(topic, 0): first_kept})
        with site.running("run", "--stages", "ingest", **variables, **observe.lrs_source(lrs)) as server:
            server.wait_for(lambda end=end: site.query(read) == [(end,)], "both sources")


def _enter(site, server, *role):
    link = "/enter" + site.lector("link", *role).strip().partition("/enter")[2]
    entered = server.request("GET", link)
    session = entered.headers["set-cookie"].partition(";")[0]
    page = server.request("GET", entered.headers["location"], session=session).text
    return {"link": link, "session": session, "form_token": re.search('"form_token" value="(.+?)"', page)[1]}


def _choose_topics(site, server, teacher):
    busy = "SELECT 1 FROM " + " UNION SELECT 1 FROM ".join(("recounts", "dirty", "pending", "deliveries"))
    for action, phrases in CHOICES.items():
        form = {"form_token": teacher["form_token"], "action": action, "phrase": phrases, "recount": "on"}
        assert server.request("POST", "/teacher/1/topics", session=teacher["session"], data=form).is_redirect
        server.wait_for(lambda: not site.query(busy), "the choice to be applied")


def observe_store(restored, access, lrs):
    """What the release gives on its own dump. `restored()` makes a fresh site."""
    site = restored()
    seen = {"access": access, "commands": {command: observe.output(site, command) for command in COMMANDS}}
    with restored().running("serve") as server:
        seen["requests"] = {request: observe.reply(server, access, request) for request in REQUESTS}
    seen["later"] = observe.statements_of(restored(), "process", "course", "later.jsonl.gz")
    seen["metrics"] = observe.metrics_of_a_run(restored(), lrs)
    return seen


def observe_surface(site):
    checkout = Path(library.__file__).resolve().parent
    with site.running("serve") as server:
        openapi = observe.openapi(server)
    return {
        "commit": subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=checkout, text=True).strip(),
        "story": {
            "process": PROCESS,
            "choices": CHOICES,
            "erased": inputs.ERASED,
            "alias": inputs.ALIAS,
        },
        "commands": observe.commands(site),
        "default settings": observe.settings(site, "no-settings.toml"),
        "every setting": observe.settings(site, "every-setting.toml"),
        "openapi": openapi,
        "library names": observe.library_names(),
        "library results": observe.library_results(site),
    }


def record(release, scratch, postgres, kafka, lrs):
    files = release / "site"
    inputs.write_site(files)
    servers = {"sqlite": None, "postgresql": postgres}

    def new_site(database):
        return Site(files, Path(tempfile.mkdtemp(dir=scratch)) / "site", servers[database])

    accesses = {}
    for database in servers:
        site = new_site(database)
        site.prelude = _PRELUDE
        with (
            patch("time.time", time.time),
            patch("time.time_ns", time.time_ns),
            patch("itsdangerous.URLSafeSerializer.dumps", itsdangerous.URLSafeSerializer.dumps),
        ):
            exec(_PRELUDE, {})
            accesses[database] = write_store(site, kafka, lrs)
        site.dump(release / f"{database}.sql.gz")
        written = site.rows(site.columns())
        copy = new_site(database).restore(release / f"{database}.sql.gz")
        copied = copy.rows(copy.columns())
        assert {table for table in written if written[table] != copied[table]} == {"decks", "origins"}, (
            "a dump may differ from its store only in paths"
        )
    _revise_deck(files)
    for database, access in accesses.items():

        def restored(database=database):
            return new_site(database).restore(release / f"{database}.sql.gz")

        seen = json.dumps(observe_store(restored, access, lrs), indent=1)
        (release / f"{database}.json.gz").write_bytes(gzip.compress(seen.encode(), mtime=0))
    site = restored("sqlite")
    shutil.copy(release / "every-setting.toml", site.folder)
    (release / "surface.json.gz").write_bytes(
        gzip.compress(json.dumps(observe_surface(site), indent=1).encode(), mtime=0)
    )


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        Postgres() as db,
        Kafka() as kafka,
        LearningLocker() as lrs,
    ):
        record(Path(sys.argv[1]).resolve(), Path(scratch), db, kafka, lrs)
