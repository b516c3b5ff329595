"""Annotations over HTTP. Deck 1 is `a.md`, with the slides Recursion, Closures and Monads."""

import html
import json
import re
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from sqlalchemy import select
from structlog.testing import capture_logs

from lector.adapters.xapi.parser import StatementParser
from lector.connector.access import annotations as use_cases
from lector.connector.admin.copy_database import copy_store
from lector.connector.admin.erasure import forget
from lector.connector.admin.retention import purge
from lector.connector.analytics.tables import TABLES
from lector.connector.config.clock import system_clock
from lector.connector.store.confirmed_time import confirm_clock
from lector.connector.store.identities import save_aliases
from lector.connector.store.migrate import open_store
from lector.connector.store.schema.annotations import annotations
from lector.connector.store.schema.base import all_tables
from lector.connector.web.app import build_site
from lector.scoring.progress import silent
from lector.scoring.reading.events import DAY
from tests.connector.web.people import enrol, launch

pytestmark = pytest.mark.slow

SECRET = "<b>hush</b> 秘密"


def student(tool, name="ann", **more):
    return launch(tool, f"{name},Learner,2", **more)


def send(tab, method, id, **more):
    headers = {"X-Form-Token": tab.form["form_token"], "Content-Type": "application/json"}
    return tab.browser.request(method, f"{tab.home}annotations/{id}", **{"headers": headers} | more)


def put(tab, kind, page=1, id=None, **fields):
    body = {"deck": 1, "revision": 1, "page": page, "kind": kind} | fields
    return send(tab, "PUT", id or uuid4(), content=json.dumps(body)).status_code


def add(tab, kind, page=1, **fields):
    id = uuid4()
    assert put(tab, kind, page, id, **fields) == 204
    return id


def in_reader(tab, revision=1):
    found = tab.get(f"annotations?deck=1&revision={revision}").json()
    return [(one["page"], one["kind"], one["note"] or one["quote"]) for one in found]


def own_list(tab):
    return re.search(r'(?s)id="annotations">(.*?)</section>', tab.get().text)[1]


def stuck(teacher, query="?deck=1"):
    found = re.findall(r"Slide (\d+): (\d+) stuck", teacher.get(f"slides{query}").text)
    return {int(page): int(count) for page, count in found}


def stored(store):
    with store.read() as db:
        return db.execute(select(annotations).order_by("id")).all()


def change_settings(tool, **groups):
    settings = tool.site.settings
    changed = {name: getattr(settings, name).model_copy(update=values) for name, values in groups.items()}
    tool.site.settings = settings.model_copy(update=changed)
    tool.app = build_site(tool.site.store, tool.site.settings)


def revise(tool, titles):
    tool.site.deck("a.md", titles, course="2")
    tool.site.refresh()


def test_each_kind_is_added_once_edited_and_removed(tool):
    ann = student(tool)
    note, bookmark = add(ann, "note", 2, note="first"), add(ann, "bookmark")
    add(ann, "highlight", 3, quote="Monads")
    add(ann, "bookmark")
    assert [put(ann, "note", 2, note, note="a\0\n  b", was="first") for _ in range(2)] == [204, 204]
    assert in_reader(ann) == [(2, "note", "a\ufffd\n  b"), (1, "bookmark", ""), (3, "highlight", "Monads")]
    assert [send(ann, "DELETE", bookmark).status_code for _ in range(2)] == [204, 204]
    assert ann.post(f"annotations/{note}/remove").status_code == 200
    assert in_reader(ann) == [(3, "highlight", "Monads")]


def test_a_note_edited_on_two_devices_keeps_both_texts(tool):
    ann = student(tool)
    note = add(ann, "note", note="first")
    for text in ("laptop", "phone", "phone"):
        assert put(ann, "note", 1, note, note=text, was="first") == 204
    assert [text for *_, text in in_reader(ann)] == ["laptop", "phone"]


def test_the_same_request_at_once_gives_one_annotation_and_one_statement(tool):
    change_settings(tool, statements={"annotations": True})
    ann = student(tool)
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda _: put(ann, "stuck"), range(6))) == {204}
    assert len(in_reader(ann)) == len(tool.site.statements()) == 1


def test_they_follow_their_slide_and_stay_listed_when_it_is_removed(tool):
    ann = student(tool)
    add(ann, "note", 1, note="on recursion")
    revise(tool, ["Welcome", "Agenda", "Closures", "Monads"])
    add(ann, "stuck", 2)  # The reader still shows revision 1, where this is Closures.
    add(ann, "bookmark", 4, revision=2)
    assert in_reader(ann, 2) == [(3, "stuck", ""), (4, "bookmark", "")]
    assert in_reader(ann, 1) == [(1, "note", "on recursion"), (2, "stuck", ""), (3, "bookmark", "")]
    listed = own_list(ann)
    assert re.findall(r"decks/1\?page=(\d)", listed) == ["3", "4"]
    assert "This slide was removed from a.md." in listed and "on recursion" in listed


def test_a_closed_deck_takes_none_and_is_not_named(tool):
    ann = student(tool)
    highlight = add(ann, "highlight", quote="Recursion", note="mine")
    (tool.site.courses / "2/a.md").rename(tool.site.folder / "a.md")
    tool.site.deck("z.md", ["Sorting networks"], course="2")
    tool.site.refresh()
    assert put(ann, "bookmark") == ann.get("annotations?deck=1&revision=1").status_code == 404
    listed = own_list(ann)
    assert "mine" in listed and not re.search("a\\.md|Recursion|decks/", listed)
    assert send(ann, "DELETE", highlight).status_code == 204
    assert stored(tool.site.store) == []


def test_they_follow_their_learner_across_identifiers(tool):
    old, new = student(tool, "old"), student(tool, "new")
    add(old, "note", note="early")
    first, _ = add(old, "stuck"), add(new, "stuck")
    tool.read(new=[30])
    key = f"account {tool.platform.url} "
    save_aliases(tool.site.store, {key + "old": key + "new"}, tool.site.settings.learners.same_home_pages)
    tool.site.derive()
    tina = launch(tool, "tina,Instructor,2")
    assert (1, "note", "early") in in_reader(new)
    assert stuck(tina) == {1: 1}
    send(new, "DELETE", first)
    assert (stuck(tina), in_reader(old)) == ({}, [(1, "note", "early")])


def test_a_note_reaches_nobody_but_its_author(tool):
    change_settings(tool, statements={"annotations": True})
    ann, bob, tina = student(tool), student(tool, "bob"), launch(tool, "tina,Instructor,2")
    tool.read(ann=[30], bob=[30])
    with capture_logs() as logged:
        note = add(ann, "note", note=SECRET)
        add(ann, "highlight", quote=SECRET, note=SECRET)
        assert put(ann, "note", note=SECRET * 1000) == 400
    assert put(bob, "note", 1, note, note="bob's", was=SECRET) == send(bob, "DELETE", note).status_code == 204
    assert own_list(ann).count(html.escape(SECRET)) == 3 and SECRET not in ann.get().text
    paths = re.findall(r"students/\d+", tina.get("heat").text)
    assert paths
    pages = [tina.get(path) for path in (*paths, "slides", *(f"downloads/{name}.csv" for name in TABLES))]
    assert {page.status_code for page in pages} == {200}
    seen = [page.text for page in (*pages, bob.get())]
    assert "hush" not in repr([seen, in_reader(bob), tool.site.statements(), logged])
    assert "My annotations" not in pages[0].text
    assert tina.browser.get(f"{ann.home}annotations?deck=1&revision=1").status_code == 401
    with tool.site.store.read() as db:
        holders = [t.name for t in all_tables().sorted_tables if "hush" in repr(db.execute(t.select()).all())]
    assert holders == ["annotations"]


def test_teachers_count_their_own_current_students(tool):
    enrol(tool, ["ann", "bob", "cat", "tom"])
    tina = launch(tool, "tina,Instructor,2", roster=True)
    for name, group in (("ann", "1"), ("bob", "2"), ("cat", "2")):
        add(tab := student(tool, name, groups=group), "stuck", 2)
    add(tab, "bookmark", 1)
    add(tab, "stuck", 3)
    tool.read(ann=[30], bob=[30], cat=[30])
    assert stuck(tina) == {2: 3, 3: 1}
    assert stuck(launch(tool, "tom,Instructor,2", groups="1", roster=True)) == {2: 1}
    enrol(tool, ["ann", "bob", "tom"])
    revise(tool, ["Welcome", "Recursion", "Closures", "Monads"])
    assert stuck(tina) == {3: 2}


def test_bad_input_and_other_sites_are_refused(sqlite_tool):
    ann = student(sqlite_tool)
    note = add(ann, "note", note="語" * 2000)
    for kind, fields, status in (
        ("note", {"note": "x" * 2001}, 400),
        ("note", {"note": " "}, 400),
        ("note", {"note": "\ud800"}, 400),
        ("note", {"note": "x" * 70_000}, 413),
        ("highlight", {}, 400),
        ("highlight", {"quote": "x" * 1001}, 400),
        ("bookmark", {"note": "x"}, 400),
        ("like", {}, 400),
        ("stuck", {"page": 0}, 400),
        ("stuck", {"revision": 2**70}, 400),
        ("stuck", {"page": 4}, 404),
        ("stuck", {"revision": 9}, 404),
        ("stuck", {"deck": 2}, 404),
    ):
        assert put(ann, kind, **fields) == status, (kind, list(fields))
    body = {"deck": 1, "revision": 1, "page": 1, "kind": "stuck"}
    assert send(ann, "PUT", uuid4(), json=body, headers={}).status_code == 403
    assert send(ann, "DELETE", note, headers={"X-Form-Token": "0"}).status_code == 403
    assert ann.post(f"annotations/{note}/remove", form_token="0").status_code == 403
    assert len(stored(sqlite_tool.site.store)) == 1


def test_number_and_rate_are_limited(sqlite_tool, monkeypatch):
    monkeypatch.setattr(use_cases, "MOST_IN_DECK", 2)
    monkeypatch.setattr("lector.connector.web.annotations._CHANGES_PER_MINUTE", 4)
    ann, ids = student(sqlite_tool), [uuid4() for _ in range(3)]
    assert [put(ann, "note", 1, id, note="a") for id in ids] == [204, 204, 409]
    assert [put(ann, "note", 1, ids[0], note="b", was="a") for _ in range(2)] == [204, 429]


def test_statements_go_out_only_with_the_setting_and_come_back_as_nothing(tool, validate):
    ann = student(tool)
    earlier = add(ann, "bookmark", 3)
    assert tool.site.statements() == [] and "other systems" not in ann.get().text
    change_settings(tool, statements={"annotations": True})
    ann = student(tool)
    assert "other systems" in ann.get().text
    add(ann, "stuck", 2)
    note = add(ann, "note", note="a")
    put(ann, "note", 1, note, note="b", was="a")
    for id in (note, note, earlier):
        send(ann, "DELETE", id)
    sent = tool.site.statements()
    details = [
        (one["verb"]["id"].rpartition(":")[2], *list(one["context"]["extensions"].values())[1:])
        for one in sent
    ]
    assert details == [
        ("annotated", "stuck", 2, 2),
        ("annotated", "note", 1, 1),
        ("removed-annotation", "note", 1, 1),
    ]
    assert validate(sent) == []
    parser = StatementParser(tool.site.settings.readers)
    assert parser.read(json.dumps(sent).encode(), "lrs", system_clock()) == []


def test_forget_erases_them_and_voids_their_statements(tool):
    change_settings(tool, statements={"annotations": True})
    ann, bob = student(tool), student(tool, "bob")
    add(ann, "note", note="ann's")
    add(bob, "note", note="bob's")
    assert forget(tool.site.store, "ann", void=True).voided == 1
    assert put(ann, "stuck") == 401
    assert [row.note for row in stored(tool.site.store)] == ["bob's"]


def test_retention_counts_from_the_last_change(tool):
    change_settings(tool, retention={"annotations_days": 30}, web={"session_hours": 720})
    ann, store = student(tool), tool.site.store
    assert "deleted 30 days after" in ann.get().text
    add(ann, "stuck")
    note = add(ann, "note", note="a")
    store.clock = lambda: system_clock() + 20 * DAY
    assert put(ann, "note", 1, note, note="b", was="a") == 204
    store.clock = lambda: system_clock() + 31 * DAY
    confirm_clock(store, by_hand=True)
    assert list(purge(store, tool.site.settings)) == [("annotations", 1)]
    assert [row.note for row in stored(store)] == ["b"]


def test_they_are_copied_to_postgresql(sqlite_tool, postgres):
    add(student(sqlite_tool), "note", note="tab\t\\N\r\n語")
    with open_store(postgres.new_database(), create=True) as target:
        copy_store(sqlite_tool.site.store, target, silent)
        assert stored(target) == stored(sqlite_tool.site.store) != []
