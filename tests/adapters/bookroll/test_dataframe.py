from collections import Counter
from random import Random

import pandas as pd
import pytest

from lector.adapters.bookroll.dataframe import slide_times
from lector.adapters.bookroll.event_log import action
from lector.adapters.xapi.settings import ReaderSettings
from lector.scoring.errors import UsageError
from lector.scoring.reading.events import SECOND, Event, Material
from lector.scoring.reading.rule import Rule, visits

COLUMNS = ["userid", "contentsid", "operationname", "pageno", "eventtime"]
NAMES = ["OPEN", "NEXT", "NEXT", "PREV", "PAGE_JUMP", "ADD MARKER", "CLOSE"]


@pytest.mark.parametrize("jump_page", ["left", "shown"])
@pytest.mark.parametrize(
    "rule", [Rule(idle_limit=4), Rule(idle_limit=4, credit_idle=True, min_visit=5), Rule(min_visit=3)]
)
def test_columns_give_what_the_service_s_rule_gives(rule, jump_page):
    random, settings = Random(1), ReaderSettings(jump_page=jump_page)
    rows = [
        (
            f"s{random.randrange(150)}",
            random.choice("bba"),
            random.choice(NAMES),
            random.randint(1, 2),
            random.randrange(40),
        )
        for _ in range(3000)
    ]
    expected = Counter()
    for learner in {row[0] for row in rows}:
        own = (row[1:] for row in rows if row[0] == learner)
        events = [
            Event(learner, at * SECOND, *action(name, Material(deck), page, settings))
            for deck, name, page, at in own
        ]
        for visit in (visit for visit in visits(events, rule) if visit.page):
            expected[learner, visit.material.id, visit.page] += (visit.end_us - visit.start_us) / SECOND
    log = pd.DataFrame(rows, columns=COLUMNS)
    log["eventtime"] = pd.to_datetime(log["eventtime"], unit="s")
    found = slide_times(log, rule=rule, jump_page=jump_page)
    assert {row[:3]: row[3] for row in found.itertuples(index=False)} == expected


def test_an_empty_log_gives_an_empty_table():
    assert slide_times(pd.DataFrame(columns=COLUMNS)).shape == (0, 4)


@pytest.mark.parametrize(
    ("column", "value"),
    [("userid", None), ("pageno", "two"), ("eventtime", "4/8/2024 9:00"), ("eventtime", 5)],
)
def test_a_bad_row_is_named(column, value):
    rows = [dict(zip(COLUMNS, ("ann", "a", "OPEN", 1, "2024/4/8 09:00:00"), strict=True))]
    with pytest.raises(UsageError, match="row 1"):
        slide_times(pd.DataFrame([*rows, rows[0] | {column: value}]))
