import json
import time
from contextlib import closing
from random import Random

import pytest
from kafka import TopicPartition

from lector.adapters.lrs.settings import LrsSinkSettings
from lector.adapters.lrs.sink import LrsSink
from lector.adapters.sinks.base import OutgoingStatement
from lector.adapters.sinks.file import FileSink
from lector.adapters.xapi.outgoing.reader_events import reading as reader_statement
from lector.connector.admin.restore import run
from lector.connector.config.loader import load_settings
from lector.connector.pipeline.sinks import configured_sinks
from lector.connector.store.schema.access import web_keys
from lector.scoring.errors import LectorError, UsageError
from tests.connector.backups import back_up
from tests.connector.running import settings_of
from tests.connector.site import EXTENSION, VOIDED, Site, lector, sitting, told
from tests.connector.streams import jumbled, reading_of, send, true_times

MORNING = "2024-04-08T09:00"


def in_file(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def status(config):
    return json.loads(lector("status", "--json", "--config", config).stdout)


def test_a_topic_is_read_again_from_a_time(sqlite_site, kafka):
    site, topic = sqlite_site, kafka.new_topic()
    site.deck("a.md", ["Recursion"])
    site.refresh()
    config = settings_of(site, kafka=kafka, topic=topic)
    send(kafka, topic, sitting("early", "a.md", MORNING, [10]))
    between = max(record.timestamp for record in kafka.records(topic)) + 1
    time.sleep(0.002)
    send(kafka, topic, sitting("late", "a.md", MORNING, [20]))

    lector("replay", "--from", between, "--config", config)
    assert {key[0]: seconds for key, seconds in site.slide_times().items()} == {"late": 20}
    lector("forget", "late", "--config", config)
    lector("replay", "--from", "2024-01-01", "--config", config)
    assert {key[0]: seconds for key, seconds in site.slide_times().items()} == {"early": 10}
    assert status(config)["lag"] == 4, "the service's own offsets stay"
    for arguments, message in (((), "Give --from"), (("--from", "01/02/2024"), "ambiguous")):
        with pytest.raises(UsageError, match=message):
            lector("replay", *arguments, "--config", config)


@pytest.mark.parametrize("lrs", ["ralph", "learning_locker"], indirect=True)
def test_after_a_restore_every_sink_gets_only_the_difference(tmp_path, kafka, lrs, request):
    database = (
        request.getfixturevalue("postgres").new_database() if lrs.honours_voiding else tmp_path / "l.db"
    )
    with Site(tmp_path, str(database)) as site:
        site.deck("a.md", ["Recursion", "Closures", "Monads"])
        topic, feed, out = kafka.new_topic(), kafka.new_topic(), tmp_path / "out.jsonl"
        config = settings_of(
            site,
            kafka=kafka,
            topic=topic,
            lrs=lrs,
            kafka_more={"output_topic": feed},
            statements={"file": out, "voiding": lrs.honours_voiding},
        )
        settings = load_settings(config)
        site.configure(statements=settings.statements)
        to_lrs, to_topic, to_file = range(3)
        reading = reading_of(site, learners=3, days=2)
        events = jumbled(reading)
        send(kafka, topic, events)

        def go_on(part, *sinks):
            site.process(events[part::5])
            for sink in sinks:
                site.runner.publish(configured_sinks(settings)[sink])

        go_on(0, to_lrs, to_topic, to_file)
        go_on(1, to_topic)
        restore = back_up(site, request)
        go_on(2, to_lrs, to_topic, to_file)
        go_on(3, to_file)
        restore()
        lector("replay", "--restored", "--config", config)

        assert site.slide_times() == true_times(reading)
        ids = sorted(one["id"] for one in site.statements())
        for sent in (in_file(out), [json.loads(record.value) for record in kafka.records(feed)]):
            assert sorted(one["id"] for one in sent) == ids
            assert told(sent)[0] == site.to_tell()
        totals, durations = told(held := lrs.statements())
        assert totals == site.to_tell()
        if lrs.honours_voiding:
            assert durations == told(in_file(out))[1] == totals
        else:
            assert sorted(one["id"] for one in held) == ids
        assert (status(config)["lag"], status(config)["backlog"]["hold"]) == (0, None)
        assert "Sent 0 statements to the lrs" in lector("replay", "--restored", "--config", config).stderr
        assert len(site.statements()) == len(ids)


@pytest.mark.parametrize("seed", range(4))
def test_two_histories_of_one_series_are_reconciled(sqlite_site, learning_locker, request, seed):
    """The restored store told other totals before it was held, and the lost one ended within a batch."""
    site, lrs, random = sqlite_site, learning_locker, Random(seed)
    lrs.clear()
    site.deck("a.md", ["Recursion", "Closures", "Monads"])
    events = jumbled(reading_of(site, learners=2, days=2, seed=seed), seed)
    site.process(events[::3])
    restore = back_up(site, request)
    for _ in range(2):
        site.process(random.sample(events, len(events) // 3))
        made = site.statements()
        voids = [n for n, one in enumerate(made) if one["verb"]["id"] == VOIDED]
        last_void = max(voids, default=len(made) - 2)
        sent = [OutgoingStatement(one["id"], "", json.dumps(one).encode()) for one in made[: last_void + 1]]
        with closing(LrsSink(lrs.settings())) as sink:
            assert sink.send(sent) == {}
        restore()
    site.process(random.sample(events, len(events) // 3))
    site.configure(lrs=lrs.settings(LrsSinkSettings))
    run.pause_publishing(site.store, site.settings)
    run.reconcile(site.runner)
    site.derive()
    site.runner.publish(LrsSink(lrs.settings()))

    assert told(lrs.statements()) == (site.to_tell(), site.to_tell())
    assert told(lrs.statements()[::-1]) == told(site.statements())
    assert told([_negated(one) for one in lrs.statements()])[0] == {k: -s for k, s in site.to_tell().items()}


def _negated(statement):
    """With it `told` takes the lowest total of a revision that was told twice."""
    if "result" in statement:
        statement["result"]["extensions"][f"{EXTENSION}total-seconds"] *= -1
    return statement


def test_records_that_kafka_lost_keep_the_hold_until_they_are_accepted(sqlite_site, kafka, request):
    site, topic, out = sqlite_site, kafka.new_topic(1), sqlite_site.folder / "out.jsonl"
    site.deck("a.md", ["Recursion"])
    config = settings_of(site, kafka=kafka, topic=topic, statements={"file": out})
    site.refresh()
    restore = back_up(site, request)
    # A topic that came and went since the backup.
    site.deck("b.md", ["Closures"])
    events = [*sitting("lost", "b.md", MORNING, [10]), *sitting("kept", "a.md", MORNING, [20])]
    send(kafka, topic, events)
    site.process(events)
    site.runner.publish(FileSink(out))
    (site.courses / "c/b.md").unlink()
    with closing(kafka.admin()) as admin:
        admin.delete_records({TopicPartition(topic, 0): 2})
    restore()

    with pytest.raises(LectorError, match="Publishing stays paused"):
        lector("replay", "--restored", "--config", config)
    assert [(gap["from_offset"], gap["to_offset"]) for gap in status(config)["gaps"]] == [(0, 2)]
    assert (len(in_file(out)), bool(status(config)["backlog"]["hold"])) == (2, True)
    lector("dismiss", "gaps", "--config", config)
    with pytest.raises(LectorError, match="1 learner-day whose events"):
        lector("replay", "--config", config)
    lector("replay", "--accept-loss", "--config", config)
    assert told(in_file(out)) == (site.to_tell(), site.to_tell())
    assert list(site.to_tell().values()) == [20]
    assert status(config)["gaps"] == []


def test_what_the_built_in_reader_recorded_comes_back_from_the_lrs(sqlite_site, learning_locker):
    site = sqlite_site
    learning_locker.clear()
    site.deck("a.md", ["Recursion", "Closures"])
    site.describe('id = "https://lms.example.org/c"')
    with site.store.write() as db:
        db.execute(web_keys.insert().values(name="any", value="key"))
    events = sitting("alice", "a.md", MORNING, [10, 20], course="https://lms.example.org/c")
    learning_locker.post([json.loads(reader_statement(event, "a.md", None)[1]) for event in events])
    lector("replay", "--restored", "--config", settings_of(site, lrs=learning_locker))
    assert sum(told(learning_locker.statements())[0].values()) == 30
