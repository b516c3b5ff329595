from sqlalchemy import bindparam, select

from lector.connector.store.prepared import PreparedQuery
from lector.connector.store.schema.courses import decks
from lector.connector.store.shared_state import SharedCounter, advance, counter


def test_a_prepared_query_gives_what_sqlalchemy_gives(site):
    site.deck("a.md", ["Queues"])
    site.refresh()
    query = select(decks).filter_by(course=bindparam("course"))
    with site.store.read() as db:
        expected = db.execute(query, {"course": 1}).one()
        row = PreparedQuery(query).first(db, course=1)
        assert tuple(row) == tuple(expected) and row.withheld is False
        assert PreparedQuery(query).first(db, course=2) is None


def test_a_read_sees_one_moment_and_the_next_sees_the_present(site):
    with site.store.read() as db:
        before = counter(db, SharedCounter.TOO_OLD)
        with site.store.write() as other:
            advance(other, SharedCounter.TOO_OLD)
        assert counter(db, SharedCounter.TOO_OLD) == before
    with site.store.read() as db:
        assert counter(db, SharedCounter.TOO_OLD) == before + 1
