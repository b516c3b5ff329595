"""`lector run` between the real broker and each real LRS, on real slides."""

import json
import subprocess

import httpx
import pytest

from lector.adapters.kafka.producer import produce
from lector.adapters.xapi.simulated import statement_of
from lector.connector.config.clock import system_clock
from lector.scoring.reading.events import SECOND
from tests.connector.running import LECTOR, Running, settings_of
from tests.connector.site import EXTENSION, Site, lector, rows_of, sitting, told
from tests.connector.streams import copy_course, jumbled, reading_of, send, true_times
from tests.services.server import free_port

TERM = """
time_zone = "Asia/Tokyo"
first_day = 2024-04-08
[[lectures]]
start = "2024-04-09 10:30"
end = "2024-04-09 12:00"
"""
REPLACED = "02-mc-basic.pdf"


def settled(site, lrs):
    return told(lrs.statements())[0] == site.to_tell()


def test_reading_in_kafka_becomes_topic_time_in_the_lrs(tmp_path, shared, kafka, lrs, validate, request):
    # Two runs cover both LRSs, both databases, and a method with a model and one without.
    if lrs.honours_voiding:
        database, method = str(tmp_path / "lector.db"), "lector"
    else:
        database, method = request.getfixturevalue("postgres").new_database(), "tfidf"
    with Site(tmp_path, database) as site:
        copy_course(site, shared / "courses/ja-simulation/materials")
        for later in sorted((site.courses / "c").iterdir())[2:]:
            later.unlink()
        site.describe(TERM)
        topic, reading = kafka.new_topic(), reading_of(site, learners=4, days=2)
        events, truth = jumbled(reading), true_times(reading)
        assert {key[-1] for key in truth} == {True, False}
        config = settings_of(site, kafka=kafka, topic=topic, lrs=lrs, model={"method": method})
        with Running(config) as service:
            # Totals from a third of the events are told first, so that some must fall.
            send(kafka, topic, events[: len(events) // 3])
            service.wait_for(lambda: site.to_tell() and settled(site, lrs), 600)
            send(kafka, topic, events[len(events) // 3 :])
            service.wait_for(lambda: site.slide_times() == truth)
            service.wait_for(lambda: settled(site, lrs))
            before = site.topic_times()
            assert sum(before.values()) == pytest.approx(sum(truth.values()), abs=1e-3)

            other = sorted((shared / "courses").glob("en-*/materials/*.pdf"))[0]
            (site.courses / "c" / ".new").write_bytes(other.read_bytes())
            (site.courses / "c" / ".new").replace(site.courses / "c" / REPLACED)
            send(kafka, topic, sitting("meanwhile", "01-basic.pdf", "2024-04-10T03:00", [30]))
            service.wait_for(lambda: any(key[0] == "meanwhile" for key in site.slide_times()))
            assert len(service.logged("New matrix")) == 1, "the consumer waited for the matrix"
            service.wait_for(lambda: len(service.logged("New matrix")) == 2, 600)
            send(kafka, topic, sitting("later", REPLACED, system_clock() + SECOND, [10] * 10))
            service.wait_for(lambda: sum(s for k, s in site.slide_times().items() if k[0] == "later") == 100)
            service.wait_for(lambda: settled(site, lrs))
            assert service.stop() == 0
            assert [entry["version"] for entry in service.logged("New matrix")] == [1, 2]
            assert "s001" not in service.output()

        after, sent = site.topic_times(), lrs.statements()
        assert {key: s for key, s in after.items() if key[0] not in ("meanwhile", "later")} == before
        later = [one for one in sent if one["actor"]["account"]["name"] == "later"]
        assert {one["context"]["extensions"][f"{EXTENSION}matrix"] for one in later} == {2}
        assert {key[1] for key in after if key[0] == "later"} - {key[1] for key in before} - {""}
        assert len({one["id"] for one in sent}) == len(sent)
        assert any(one["verb"]["id"].endswith("voided") for one in sent)
        assert validate(site.statements()) == []
        if lrs.honours_voiding:
            live = [one for one in sent if one["verb"]["id"].endswith("studied")]
            assert told(live)[1] == site.to_tell()


def test_an_lrs_can_be_source_and_sink_at_once(sqlite_site, lrs):
    site = sqlite_site
    site.deck("a.md", ["Recursion", "Closures", "Monads"])
    reading = reading_of(site, learners=3, days=2)
    statements = [statement_of(event) for event in reading]
    source = {"url": lrs.url, "username": lrs.username, "password": lrs.password}
    source |= {"poll_interval_s": 1, "look_back_days": 9000, "sweep_interval_s": 1}
    config = settings_of(site, lrs=lrs, lrs_source=source)
    lrs.post(statements[: len(statements) // 2])
    with Running(config) as service:
        service.wait_for(site.slide_times)
        assert service.stop() == 0
    lrs.post(statements[len(statements) // 2 :])
    with Running(config) as service:
        service.wait_for(lambda: site.slide_times() == true_times(reading))
        service.wait_for(lambda: settled(site, lrs))
    assert rows_of(lector("export", "rejected", "--config", config).stdout) == []


def test_a_service_can_be_watched_and_feeds_every_sink(sqlite_site, kafka):
    site, port = sqlite_site, free_port()
    site.deck("a.md", ["Recursion", "Closures"])
    topic, feed, out = kafka.new_topic(), kafka.new_topic(), site.folder / "out.jsonl"
    config = settings_of(
        site,
        kafka=kafka,
        topic=topic,
        kafka_more={"output_topic": feed},
        statements={"file": out},
        service={"port": port},
    )
    with config.open("a") as file:
        file.write(f'[lrs]\nurl = "http://127.0.0.1:{free_port()}/xAPI"\nusername = "a"\npassword = "hush"\n')

    def get(path):
        return httpx.get(f"http://127.0.0.1:{port}{path}", trust_env=False)

    with Running(config) as service:
        produce(kafka.settings(topic), topic, [(None, b"{not json")])
        send(kafka, topic, sitting("alice", "a.md", "2024-04-08T09:00", [10, 20]))
        service.wait_for(lambda: sum(site.to_tell().values()) == 30)
        service.wait_for(
            lambda: told([json.loads(r.value) for r in kafka.records(feed)])[0] == site.to_tell()
        )
        service.wait_for(lambda: out.exists() and out.read_text().count("\n") == len(site.statements()))
        assert {record.key for record in kafka.records(feed)} == {b"account https://lms.example.org alice"}
        assert (get("/healthz").status_code, get("/readyz").status_code) == (200, 200)
        metrics = get("/metrics").text
        assert 'lector_events_total{outcome="reading",source="kafka"} 3.0' in metrics
        assert 'lector_events_total{outcome="rejected",source="kafka"} 1.0' in metrics
        assert f'lector_outbox_depth{{sink="lrs"}} {len(site.statements())}.0' in metrics

        second = subprocess.run([LECTOR, "run", "--config", config], capture_output=True, text=True)
        assert (second.returncode, "another `lector run`" in second.stderr) == (1, True)
        assert json.loads(lector("status", "--json", "--config", config).stdout)["lag"] == 0
        assert service.stop() == 0
        assert [word for word in ("alice", "hush") if word in metrics + service.output()] == []
