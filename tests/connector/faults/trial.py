"""A service between the real broker and a real LRS, whose every run must end with the truth."""

import json
import os
import signal
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

from sqlalchemy import text

from lector.connector.store.database import StoreError
from lector.connector.store.queries.status import sink_states
from tests.connector.running import Running, settings_of
from tests.connector.site import VOIDED, told
from tests.connector.streams import jumbled, reading_of, send, true_times
from tests.services.gates import gate
from tests.services.server import wait_for

# A table that the stage alone writes, and that is not the last of its transaction.
WRITTEN_BY = {"ingest": "events", "derive": "topic_times", "statements": "statements", "refresh": "editions"}


class Trial:
    """The simulated reading is shuffled and repeated, and `feed` sends it a part at a time."""

    def __init__(self, site, kafka, lrs, proxy, *, learners=4, seed=1):
        self.site, self.kafka, self.lrs, self.proxy = site, kafka, lrs, proxy
        site.deck("a.md", ["Recursion", "Closures", "Monads", "", "Recursion and closures"])
        site.deck("b.md", ["Sorting", "Hashing"])
        site.refresh()
        reading = reading_of(site, learners=learners, days=3, seed=seed, sessions_per_day=3)
        self._truth, self._unsent, self._random = true_times(reading), jumbled(reading, seed), Random(seed)
        self._events, self.topic = len(self._unsent), kafka.new_topic()
        self.out = site.folder / "out.jsonl"
        self.config = settings_of(
            site,
            kafka=kafka,
            topic=self.topic,
            kafka_more={"session_timeout_s": 2, "timeout_s": 3},
            lrs=proxy,
            statements={"file": self.out},
        )

    def service(self, *arguments, name="lector"):
        """PostgreSQL shows `name` as the application name of the service's sessions."""
        return Running(self.config, *arguments, env=os.environ | {"PGAPPNAME": name})

    def feed(self, part):
        count = max(1, round(part * self._events))
        some, self._unsent = self._unsent[:count], self._unsent[count:]
        send(self.kafka, self.topic, some)

    def progress(self, service, part):
        """Feeds a part, and waits until the LRS has had something of it."""
        before = len(self.proxy.requests)
        self.feed(part)
        service.wait_for(lambda: len(self.proxy.requests) > before)

    def sinks(self):
        with self.site.store.read() as db:
            return {sink.name: sink for sink in sink_states(db)}

    def new_deck(self):
        """Nobody reads it, so the truth stays."""
        return self.site.deck(f"extra-{self._random.getrandbits(32)}.md", ["Parsing"])

    def rows(self, query):
        with self.site.store.read() as db:
            return set(map(tuple, db.execute(text(query))))

    def kill_in(self, stage, *conditions):
        """Start a service, and kill it while the stage has written to its table and not yet committed.

        The kill also waits for each of the conditions in turn.
        """
        everything = f"SELECT * FROM {WRITTEN_BY[stage]}"
        before = self.rows(everything)
        with gate(self.site.database, WRITTEN_BY[stage]) as trigger, self.service() as service:
            for condition in (*conditions, trigger.held):
                service.wait_for(condition)
            assert service.kill() == -signal.SIGKILL
        assert self.rows(everything) == before

    @contextmanager
    def reply_withheld(self):
        """Let the LRS store a batch, and withhold its reply. Yields a function that says whether it has."""
        stored, killed = [], threading.Event()

        def withhold_reply(request):
            reply = self.proxy.forward(request)
            if request.method == "POST":
                stored.append((reply.status, {(one["id"],) for one in json.loads(request.body)}))
                killed.wait()
            return reply

        self.proxy.intercept = withhold_reply
        try:
            yield lambda: stored
        finally:
            killed.set()
            self.proxy.heal()
        queued = self.rows("SELECT uuid FROM statements JOIN deliveries ON statement = id WHERE sink = 'lrs'")
        status, ids = stored[0]
        assert status == 200
        assert ids and ids <= queued

    def kill_at_random(self, part):
        """Start a service, give it work, and kill it wherever it is up to 2.5 seconds later."""
        with self.service() as service:
            service.wait_for(lambda: service.logged("Started"))
            if self._random.random() < 0.25:
                self.new_deck()
            self.feed(part)
            time.sleep(self._random.uniform(0, 2.5))
            assert service.kill() == -signal.SIGKILL

    def finish(self, service):
        self.feed(1)
        service.wait_for(self._settled)
        assert service.stop() == 0
        made, held = self.site.statements(), self.lrs.statements()
        assert made
        hidden = {
            one["object"]["id"] for one in made if one["verb"]["id"] == VOIDED and self.lrs.honours_voiding
        }
        assert sorted(one["id"] for one in held) == sorted({one["id"] for one in made} - hidden)
        assert told(held) == (self.site.to_tell(), self.site.to_tell())
        assert [line[7:43] for line in self.out.read_text().splitlines()] == [one["id"] for one in made]

    def _settled(self):
        with suppress(StoreError):
            if (
                self.site.slide_times() == self._truth
                and told(self.site.statements())[0] == self.site.to_tell()
            ):
                return not any(sink.queued for sink in self.sinks().values())
        return False


def freeze(pid):
    """Stop a process, and return the function that lets it go on."""
    os.kill(pid, signal.SIGSTOP)
    wait_for(lambda: "T (stopped)" in Path(f"/proc/{pid}/status").read_text())
    return lambda: os.kill(pid, signal.SIGCONT)
