"""Statements of an LMS that are not about reading."""

import json

from lector.adapters.xapi.parser import StatementParser
from lector.scoring.calendar import from_us
from tests.connector.site import HOME, at

COURSE = f"{HOME}/course/view.php?id=2"
QUIZ = f"{HOME}/mod/quiz/view.php?id=11"


def statement(name, verb, thing, time, *, course=COURSE, parents=(), definition=None, **more):
    above = [{"id": id} if isinstance(id, str) else id for id in parents]
    if course:
        above.append({"id": course, "definition": {"type": "https://w3id.org/xapi/cmi5/activitytype/course"}})
    return {
        "actor": {"account": {"homePage": HOME, "name": name}},
        "verb": {"id": verb if ":" in verb else f"http://adlnet.gov/expapi/verbs/{verb}"},
        "object": {"id": thing, "definition": definition or {}},
        "timestamp": time if isinstance(time, str) else from_us(time).isoformat(),
        "context": {"contextActivities": {"parent": above}},
        **more,
    }


def parsed(site, statements):
    read, now = StatementParser(site.settings.readers).read, at("2100-01-01T00:00")
    return [one for fields in statements for one in read(json.dumps(fields).encode(), "", now)]


def recorded(shared):
    """What a real Moodle's log store sent, as if from the site's own address."""
    text = (shared / "moodle-wire/logstore-all-in-order-sent.jsonl").read_text(encoding="utf-8")
    return list(map(json.loads, text.replace("http://127.0.0.1:8140", HOME).splitlines()))
