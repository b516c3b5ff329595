import json
import re
from itertools import product

import pytest
from msgspec.structs import replace
from sqlalchemy import MetaData, select

from lector.adapters.lrs.sink import LrsSink
from lector.adapters.parsed_records import Rejected
from lector.adapters.xapi import agents, learner_search
from lector.adapters.xapi.simulated import encode
from lector.connector.store.database import insert_into
from lector.connector.store.schema.base import all_tables
from lector.connector.store.schema.events import learners
from lector.scoring.errors import UsageError
from tests.connector.running import settings_of
from tests.connector.site import HOME, VOIDED, lector, rows_of, sitting, told

NAME, ADDRESS = "zenobia", "zenobia@example.org"
KEY = f"account {HOME} {NAME}"


def reading(name, start="2024-04-08T09:00", *, key=None):
    events = sitting(name, "a.md", start, [10, 20])
    return [replace(event, learner=key) for event in events] if key else events


def broken(name):
    return Rejected(f"log:{len(name)}", "cut short", encode(reading(name)[0])[:-20])


def everything_in(site):
    with site.store.read() as db:
        rows = [db.execute(select(table)).all() for table in all_tables().sorted_tables]
    files = [path.read_bytes() for path in site.folder.glob("lector.db*")]
    return repr([list(map(tuple, some)) for some in rows]).encode() + b"".join(files)


def test_a_learner_goes_under_every_identifier_and_stays_gone(site):
    aliases = site.folder / "aliases.csv"
    aliases.write_text(f"alias,learner\n{ADDRESS},{NAME}\n")
    site.configure(learners={"home_page": HOME, "aliases": aliases})
    site.deck("a.md", ["Recursion", "Closures"])
    mbox = agents.mbox(ADDRESS)
    theirs = [
        *reading(NAME),
        *reading("", "2024-04-09T09:00", key=mbox),
        *reading("", "2024-04-10T09:00", key=agents.hashed(mbox)),
        broken(NAME),
    ]
    site.process(theirs, reading("bob"), [broken("bob")])
    assert sum(seconds for key, seconds in site.slide_times().items() if key[0] == NAME) == 90
    others = {key: seconds for key, seconds in site.topic_times().items() if key[0] == "bob"}
    assert NAME.encode() in everything_in(site)

    assert "Erased 9 events, 1 rejected records" in lector("forget", ADDRESS, "--db", site.database).stderr
    for _ in ("erased", "replayed"):
        assert site.topic_times() == others
        assert len(rows_of(lector("export", "rejected", "--db", site.database).stdout)) == 1
        assert NAME.encode() not in everything_in(site)
        assert agents.hashed(mbox).encode() not in everything_in(site)
        site.process(theirs)
    assert "erased before" in lector("forget", NAME, "--db", site.database).stderr


PERSONAL = re.compile(
    "learner|student|teacher|author|person|user|account|alias|actor|agent|member|owner|mail|^who|_by$"
)
ERASED_BY_NAME = {"aliases.alias", "aliases.learner", "usernames.account", "usernames.username"}
GOES_WITH_ITS_ROW = {"statements.actor"}
OF_NOBODY = {"courses.teacher_choices"}


def test_no_table_with_a_column_about_a_person_escapes(site):
    """It looks at the migrated store. A new column of this kind needs its own step in `forget`."""
    site.runner.ingest(reading(NAME) + reading("bob"))
    stored = MetaData()
    with site.store.write() as db:
        stored.reflect(db)
        numbers = dict(db.execute(select(learners.c.key, learners.c.id)).all())
        tables = [one for one in stored.tables.values() if "learner" in one.c and one.name != "aliases"]
        for table, number in product(tables, numbers.values()):
            row = {column.name: any_value(column, number) for column in table.c if not column.nullable}
            db.execute(insert_into(db, table).values(row | {"learner": number}).on_conflict_do_nothing())
    lector("forget", KEY, "--db", site.database)
    with site.store.read() as db:
        left = {table.name: set(db.scalars(select(table.c.learner))) for table in tables}
    assert left == {table.name: {numbers[f"account {HOME} bob"]} for table in tables}
    others = {
        f"{table.name}.{column.name}"
        for table in stored.tables.values()
        for column in table.c
        if PERSONAL.search(column.name) and column.type.python_type is not bool
    }
    assert others - {f"{name}.learner" for name in left} == ERASED_BY_NAME | GOES_WITH_ITS_ROW | OF_NOBODY


def any_value(column, number):
    return {bytes: b"%d" % number, dict: [], bool: False, str: str(number)}.get(
        column.type.python_type, number
    )


def test_their_statements_can_be_voided_without_naming_them(site, learning_locker):
    lrs = learning_locker
    lrs.clear()
    site.deck("a.md", ["Recursion", "Closures"])
    config = settings_of(site, lrs=lrs)
    site.process(reading(NAME), reading("bob"))
    site.runner.publish(LrsSink(lrs.settings()))
    # This lowers a total, so that a void and its successor are still queued when the learner is erased.
    site.process([replace(reading(NAME)[2], time_us=reading(NAME)[1].time_us + 5_000_000)])
    assert any(one["verb"]["id"] == VOIDED for one in site.statements())

    lector("forget", NAME, "--void", "--config", config)
    assert NAME not in json.dumps(lrs.statements())
    assert told(lrs.statements()) == (site.to_tell(), site.to_tell())
    assert {key[0] for key in site.to_tell()} == {"bob"}


def test_a_name_must_mean_one_learner(sqlite_site):
    site, elsewhere = sqlite_site, f"account https://other.example.org {NAME}"
    site.deck("a.md", ["Recursion", "Closures"])
    site.process(reading(NAME), reading("", key=elsewhere))
    with pytest.raises(UsageError, match="several learners"):
        lector("forget", NAME, "--db", site.database)
    for typed in ("zenobi", "%", "enobia", " "):
        with pytest.raises(UsageError, match="no learner"):
            lector("forget", typed, "--db", site.database)
    assert sum(site.slide_times().values()) == 60
    lector("forget", elsewhere, "--db", site.database)
    site.process(reading(NAME, "2024-04-09T09:00"), reading("", "2024-04-09T09:00", key=elsewhere))
    assert sum(site.slide_times().values()) == 60


def test_a_whole_identifier_is_kept_out_before_it_comes(sqlite_site):
    sqlite_site.deck("a.md", ["Recursion", "Closures"])
    lector("forget", KEY, "--db", sqlite_site.database)
    sqlite_site.process(reading(NAME), reading("bob"))
    assert {key[0] for key in sqlite_site.slide_times()} == {"bob"}


@pytest.mark.parametrize("name", [NAME, "山田 太郎"])
def test_the_actor_of_a_damaged_record_is_found(name):
    key = f"account {HOME} {name}"
    whole = encode(reading(name)[0]).decode()
    wrapped = json.dumps({"after": json.dumps(json.loads(whole))})
    row = json.dumps({"userid": name, "home_page": HOME})
    for record in (whole[:-30], wrapped, row, f"\0\0\0\0\1{whole}"):
        assert learner_search.named_in(record.encode()) == {key}


def test_memo_and_marker_text_is_never_stored(sqlite_site, tmp_path):
    sqlite_site.deck("a.md", ["Recursion", "Closures"])
    log = tmp_path / "log.csv"
    log.write_text(
        "userid,contentsid,operationname,pageno,marker_text,memo_text,eventtime\n"
        "u1,a,OPEN,1,,,2024-04-08 09:00:00\n"
        "u1,a,ADD MEMO,1,hush-marker,hush-memo,2024-04-08 09:00:10\n"
        "u1,a,ADD MEMO,1,hush-marker,hush-memo,no time\n"
    )
    lector("process", sqlite_site.courses / "c", log, "--db", sqlite_site.database, "--method", "titles")
    assert sum(sqlite_site.slide_times().values()) == 10
    assert b"no time" in everything_in(sqlite_site)
    assert b"hush" not in everything_in(sqlite_site)
