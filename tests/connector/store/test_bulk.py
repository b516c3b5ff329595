"""Large batches take other paths than small ones, and must give the same rows."""

import pytest
from sqlalchemy import select

from lector.connector.store import bulk
from lector.connector.store.database import StoreError
from lector.connector.store.rows import EventRow
from lector.connector.store.schema.events import events


def test_large_batches_are_stored_whole_and_repeats_are_skipped(site):
    rows = [EventRow(-1, 1, 2**62 + n, b"\0%d" % n, 2, n % 2 or None) for n in range(4131)]
    for some, new in ((rows[:2070], 2070), (rows[1000:], 2061), (rows, 0)):
        with site.store.write() as db:
            assert bulk.insert_mostly_new(db, events, some) == new
    with pytest.raises(StoreError), site.store.write() as db:
        bulk.insert(db, events, [EventRow(0, 0, 0, b"new", 0), *rows[:99]])
    with site.store.read() as db:
        stored = db.execute(select(events).order_by("time_us"))
        assert [EventRow(**row._asdict()) for row in stored] == rows
