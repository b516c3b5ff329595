"""BookRoll's "difficult" markers count as "I don't get this"."""

import json
import random
from collections import Counter
from uuid import UUID

import pytest
from sqlalchemy import select

from lector.adapters.event_files import read_events
from lector.adapters.xapi.parser import StatementParser
from lector.connector.admin.erasure import forget
from lector.connector.admin.retention import purge
from lector.connector.config.clock import system_clock
from lector.connector.store.schema.annotations import markers
from lector.connector.store.schema.events import events
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import DAY, SECOND
from tests.connector.site import HOME, VOIDED, Site
from tests.connector.web.people import launch
from tests.connector.web.test_annotations import add, change_settings, own_list, revise, stuck, student

START = (system_clock() // DAY - 10) * DAY
LOG = [
    ("ann", "OPEN", 1, ""),
    ("ann", "ADD MARKER", 1, "important"),
    ("ann", "NEXT", 1, ""),
    ("ann", "ADD MARKER", 2, "difficult"),
    ("ann", "ADD MARKER", 2, "difficult"),
    ("ann", "DELETE MARKER", 2, "difficult"),
    ("ann", "DELETE MARKER", 2, "important"),
    ("bob", "OPEN", 2, ""),
    ("bob", "DELETE MARKER", 2, "difficult"),
    ("bob", "add_marker", 2, "Difficult"),
    ("bob", "NEXT", 2, ""),
    ("bob", "ADD MARKER", 3, "difficult"),
    ("bob", "DELETE MARKER", 3, "difficult"),
    ("bob", "ADD MARKER", 9, "difficult"),
]


def logged(site, log=LOG, deck="a"):
    rows = [
        f"{who},{deck},{operation},{page},{marker},{from_us(START + 10 * n * SECOND):%Y-%m-%d %H:%M:%S}"
        for n, (who, operation, page, marker) in enumerate(log)
    ]
    path = site.folder / "log.csv"
    path.write_text("\n".join(["userid,contentsid,operationname,pageno,marker,eventtime", *rows]))
    parser = StatementParser(site.settings.readers)
    return list(read_events(path, parser, now_us=system_clock(), time_zone="UTC", home_page=HOME))


def statement(second, who, operation, page, marker):
    fields = {"operation_name": operation, "contents_id": "a", "page_no": str(page), "marker": marker}
    extensions = {f"https://leaf.example.org/{name}": value for name, value in fields.items()}
    return {
        "actor": {"account": {"homePage": HOME, "name": who}},
        "verb": {"id": "https://leaf.example.org/did"},
        "object": {"id": "https://leaf.example.org/book", "definition": {"extensions": extensions}},
        "timestamp": from_us(START + second * SECOND).isoformat(),
    }


def parsed(site, statements):
    return StatementParser(site.settings.readers).read(json.dumps(statements).encode(), "", system_clock())


def rows(site, table):
    with site.store.read() as db:
        return db.execute(select(table).order_by(*table.primary_key)).all()


def test_a_student_counts_once_in_both_readers_and_through_a_revision(tool):
    tool.site.process(logged(tool.site))
    tina, ann = launch(tool, "tina,Instructor,2"), student(tool)
    assert stuck(tina) == {2: 2}
    add(ann, "stuck", 2)
    add(ann, "stuck", 3)
    revise(tool, ["Welcome", "Recursion", "Closures", "Monads"])
    assert stuck(tina) == {3: 2, 4: 1}
    assert own_list(ann).count("Marked as difficult in BookRoll") == 1


def test_markers_wait_for_their_deck(tool):
    tool.site.process(logged(tool.site, deck="late"))
    tina = launch(tool, "tina,Instructor,2")
    assert stuck(tina) == {}
    tool.site.deck("late.md", ["Stacks", "Queues", "Heaps"], course="2")
    tool.site.process()
    assert (stuck(tina, "?deck=3"), stuck(tina, "?deck=1")) == ({2: 2}, {})


@pytest.mark.parametrize("form", ["csv", "xapi"])
def test_markers_change_no_event_and_no_time(tmp_path, form):
    def outcome(name, log):
        with Site(tmp_path / name, str(tmp_path / f"{name}.db")) as site:
            site.deck("a.md", ["Recursion", "Closures", "Monads"])
            as_statements = [statement(10 * n, *row) for n, row in enumerate(log)]
            site.process(logged(site, log) if form == "csv" else parsed(site, as_statements))
            return len(rows(site, markers)), rows(site, events), site.slide_times()

    marked, plain = outcome("marked", LOG), outcome("plain", [(*row[:3], "") for row in LOG])
    assert (marked[0], plain[0]) == (8, 0)
    assert marked[1:] == plain[1:] and plain[2]


@pytest.mark.parametrize("seed", range(4))
def test_order_repeats_and_voids_make_no_difference(tool, seed):
    chance, names = random.Random(seed), ["ann", "bob", "cat", "dan"]
    sent, standing = [], Counter()
    for second in range(80):
        who, page, change = chance.choice(names), chance.randint(1, 3), chance.choice([1, -1])
        colour, id = chance.choice(["difficult"] * 3 + ["important"]), str(UUID(int=chance.getrandbits(128)))
        operation = "ADD MARKER" if change > 0 else "DELETE MARKER"
        sent.append(statement(second, who, operation, page, colour) | {"id": id})
        if chance.random() < 0.2:  # A later statement with the same id loses.
            sent.append(statement(second + 100, who, "ADD MARKER", page, "difficult") | {"id": id})
        if chance.random() < 0.2:
            sent.append({"verb": {"id": VOIDED}, "object": {"objectType": "StatementRef", "id": id}})
        elif colour == "difficult":
            standing[who, page] = max(standing[who, page] + change, 0)
    sent += chance.choices(sent, k=40)
    chance.shuffle(sent)
    tool.read(**{name: [30] for name in names})
    while sent:
        size = chance.randint(1, 25)
        tool.site.runner.ingest(parsed(tool.site, sent[:size]))
        del sent[:size]
    tool.site.derive()
    assert stuck(launch(tool, "tina,Instructor,2")) == Counter(page for _, page in +standing) != {}


@pytest.mark.parametrize("period", ["events_days", "annotations_days"])
def test_forget_and_retention_delete_markers(tool, period):
    tool.site.process(logged(tool.site))
    forget(tool.site.store, "bob", void=False)
    tool.site.process(logged(tool.site))
    assert len(rows(tool.site, markers)) == 3
    for days, left in ((30, 3), (5, 0)):
        change_settings(tool, retention={period: days})
        list(purge(tool.site.store, tool.site.settings))
        assert len(rows(tool.site, markers)) == left
