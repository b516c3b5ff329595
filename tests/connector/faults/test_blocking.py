"""On PostgreSQL, neither newcomers nor an erasure make other writers wait."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event, select, text

from lector.adapters.materials.base import Enrolment
from lector.adapters.xapi import agents
from lector.connector.admin import erasure
from lector.connector.pipeline.derive.stage import derive
from lector.connector.store import identities
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.database import insert_if_absent
from lector.connector.store.learner_rows import learner_tables
from lector.connector.store.schema.events import learners
from lector.connector.store.schema.reader import downloads
from tests.connector.campus import START, learner
from tests.connector.site import HOME
from tests.services.gates import PostgresGate, blocked_sessions
from tests.services.server import wait_for

pytestmark = pytest.mark.parametrize("database", ["postgres"], indirect=True)


@pytest.fixture
def start():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


def ends_unhindered(site, work, *, waiting=0):
    """Whether this work ends before any session waits for a lock, beyond those that are held on purpose."""
    wait_for(lambda: work.done() or blocked_sessions(site.database) > waiting)
    return work.done() and not work.exception()


def names(campus):
    return {key[1] for key in campus.slide_times()}


def tables_with(site, number):
    with site.store.read() as db:
        return {
            one.name for one in learner_tables() if db.execute(select(one).filter_by(learner=number)).first()
        }


def number_of(site, name):
    with site.store.read() as db:
        return db.scalar(select(learners.c.id).filter_by(key=learner(name)))


def test_newcomers_wait_for_no_other_writer(campus, start):
    site, aliases = campus.site, campus.site.folder / "aliases.csv"
    aliases.write_text("alias,learner\nsecond-account,known\n")
    site.configure(learners={"home_page": HOME, "aliases": aliases})
    site.process(campus.session("known", 1, START))
    site.runner.ingest(campus.reading + campus.session("second-account", 2, "2024-04-09"))
    with site.store.write():
        assert ends_unhindered(site, start(site.derive))
    assert names(campus) == {"known", *map(agents.display, campus.enrolments)}


def test_an_identifier_is_not_resolved_while_its_user_name_is_being_saved(campus, start):
    site = campus.site
    with site.store.write() as db:
        identities.save_usernames(db, [Enrolment(learner("7"), username="ann")])
        start(site.runner.ingest, campus.session("ann", 1, START)).result(60)
        assert ends_unhindered(site, start(list, derive(site.store, CourseCache(), site.settings.statements)))
    site.derive()
    assert names(campus) == {"7"}


def test_an_erasure_holds_up_no_other_learner(campus, start):
    site = campus.site
    site.process(campus.reading)
    number = number_of(site, "s0")
    assert {"events", "slide_times", "statements"} < tables_with(site, number)
    with PostgresGate(site.database, "learners", on="DELETE", at="commit") as gate:
        erasing = start(erasure.forget, site.store, "s0", void=True)
        wait_for(gate.held)
        more = [event for name in ("s0", "s1", "new") for event in campus.session(name, 1, "2024-04-20")]
        assert ends_unhindered(site, start(lambda: (site.runner.ingest(more), site.derive())), waiting=1)
        assert {key[1] for key in campus.slide_times() if key[-1].day == 20} == {"s1", "new"}
    assert erasing.result(60).events
    assert tables_with(site, number) == set()


def test_what_earlier_writers_store_about_the_learner_is_erased_too(campus, start, monkeypatch):
    site, outlast_writers, waits = campus.site, erasure.outlast_writers, []
    monkeypatch.setattr(erasure, "outlast_writers", lambda store: (waits.append(1), outlast_writers(store)))
    site.process(campus.reading)
    number = number_of(site, "s0")
    with PostgresGate(site.database, "events", at="commit") as gate:
        ingesting = start(site.runner.ingest, campus.session("s0", 1, "2024-04-20"))
        wait_for(gate.held)
        with PostgresGate(site.database, "topic_times", on="DELETE") as last_gate:
            erasing = start(erasure.forget, site.store, "s0", void=False)
            wait_for(lambda: waits)
            gate.open()
            wait_for(last_gate.held)
            with site.store.write() as db:
                insert_if_absent(db, downloads, deck=1, learner=number, utc_day=1)
                last_gate.open()
                wait_for(lambda: len(waits) == 2)
    assert ingesting.result(60).reading and erasing.result(60)
    assert tables_with(site, number) == set()


def test_an_erasure_that_was_cut_short_keeps_the_learner_out_and_can_be_repeated(campus, monkeypatch):
    site = campus.site
    site.process(campus.reading)
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(erasure, "_delete_rows", lambda *_: 1 / 0)
        erasure.forget(site.store, "s0", void=True)
    assert site.runner.ingest(campus.session("s0", 1, "2024-04-20")).forgotten == 7
    assert erasure.forget(site.store, "s0", void=True).voided
    assert "s0" not in names(campus)


def test_an_erasure_finds_its_rows_by_the_start_of_an_index_in_every_table(campus):
    """The tables are small here, so the planner is told to avoid a scan wherever it can."""
    site, queries = campus.site, []
    site.process(campus.reading, campus.parsed(campus.reading[:3]))
    event.listen(site.store.engine, "before_cursor_execute", lambda *given: queries.append(given[2:4]))
    erasure.forget(site.store, "s0", void=True)
    large, served = {table.name for table in learner_tables()} | {"deliveries", "refusals"}, set()
    with site.store.connect() as db:
        db.execute(text("SET LOCAL enable_seqscan = off"))
        first = dict(db.execute(text(FIRST_COLUMNS)).all())
        for sql, values in list(queries):
            if sql.startswith(("SELECT", "DELETE", "UPDATE")):
                (plan,) = db.exec_driver_sql(f"EXPLAIN (FORMAT JSON) {sql}", values).scalar()
                for table, node in scans(plan["Plan"]):
                    if table in large:
                        assert f"({first.get(node.get('Index Name'))} " in node.get("Index Cond", ""), sql
                        served.add(table)
    assert served >= {table.name for table in learner_tables()}


FIRST_COLUMNS = "SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid, 1, false) FROM pg_index"


def scans(node, table=None):
    """Yield each step of a plan that reads a table, with that table."""
    table = node.get("Relation Name", table)
    if node["Node Type"] in ("Seq Scan", "Index Scan", "Index Only Scan", "Bitmap Index Scan"):
        yield table, node
    for below in node.get("Plans", ()):
        yield from scans(below, table)
