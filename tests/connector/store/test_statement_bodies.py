"""A statement takes little disk, and comes back as the very bytes that were made."""

import json
import uuid
from random import Random

from sqlalchemy import select

from lector.adapters.sinks.file import FileSink
from lector.adapters.xapi.outgoing.base import NAMESPACE, serialise, voiding
from lector.connector.store.outbox import OutboxRow, enqueue
from lector.connector.store.schema.outbox import statements
from lector.connector.store.statement_bodies import bodies
from tests.connector.streams import reading_of


def test_any_text_comes_back_byte_for_byte(site):
    random = Random(5)
    pieces = ["%", "%b", "%%", ",", "1", "0.5", "-", "T", '"', "\\", "\0", "再帰", str(uuid.UUID(int=7)), "a"]

    def text():
        return "".join(random.choices(pieces, k=random.randrange(8)))

    made = [serialise({"actor": {"name": text()}, text() + "x": text()}) for _ in range(200)]
    made += [serialise({"verb": 1, "actor": "late"}), voiding(made[0][0], 10**15)]
    with site.store.write() as db:
        enqueue(db, [OutboxRow(*one, 1, 0, n % 3, 0, 0, 0, 0, 0) for n, one in enumerate(made)])
        rows = db.execute(select(statements).order_by("id")).all()
        assert bodies(db, rows) == [body for _, body in made]
    assert sum(row.form is not None for row in rows) > 100


def test_a_delivered_statement_takes_under_300_bytes_and_reaches_a_later_sink(sqlite_site):
    site = sqlite_site

    def size():
        with site.store.connect() as db:
            db.exec_driver_sql("VACUUM")
            return db.exec_driver_sql(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).scalar()

    site.deck(
        "a.md", [f"{one} {other}" for one in ("Linear", "Binary") for other in ("search", "tree", "code")]
    )
    site.refresh()
    site.runner.ingest(reading_of(site, learners=40, days=7))
    site.runner.derive()
    before, made = size(), site.runner.build_statements()
    out = site.folder / "out.jsonl"
    assert site.runner.publish(FileSink(out)) == made > 500
    assert size() - before <= 300 * made
    for line in out.read_bytes().splitlines():
        statement_id = json.loads(line)["id"]
        content = line.replace(b'"id":"%b",' % statement_id.encode(), b"")
        assert str(uuid.uuid5(NAMESPACE, content.decode())) == statement_id
