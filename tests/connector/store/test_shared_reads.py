"""Reads that share one transaction."""

from concurrent.futures import ThreadPoolExecutor

from lector.connector.store.migrate import open_store
from lector.connector.store.shared_state import SharedCounter, advance, counter


def test_shared_reads_see_one_moment_until_a_write_or_their_end(database):
    def read():
        with store.read() as db:
            return counter(db, SharedCounter.TOO_OLD)

    def write():
        with store.write() as db:
            advance(db, SharedCounter.TOO_OLD)

    with open_store(database, create=True) as store, ThreadPoolExecutor(1) as other:
        with store.sharing_reads():
            assert read() == 0
            other.submit(write).result()
            assert (read(), other.submit(read).result()) == (0, 1)
            write()
            assert read() == 2
            other.submit(write).result()
        assert (store.engine.pool.checkedout(), read()) == (0, 3)
