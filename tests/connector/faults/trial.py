"""A service between the real broker and a real LRS, whose every run must end with the truth."""

import json
import os
import signal
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

from sqlalchemy import text

from lector.adapters.kafka.producer import Producer
from lector.connector.store.checkpoints import stored_offsets
from lector.connector.store.database import StoreError
from lector.connector.store.queries.status import backlog, sink_states
from tests.connector.running import Running, settings_of
from tests.connector.site import VOIDED, told
from tests.connector.streams import jumbled
from tests.services.gates import gate
from tests.services.server import wait_for

# A table that the stage alone writes, and that is not the last of its transaction.
WRITTEN_BY = {"ingest": "events", "derive": "topic_times", "statements": "statements", "refresh": "editions"}


class Trial:
    """The campus's records are shuffled and repeated, and `feed` sends them a part at a time."""

    def __init__(self, campus, kafka, lrs, proxy, *, seed=1, level="topic", session_timeout_s=2):
        self.site, self.kafka, self.lrs, self.proxy = campus.site, kafka, lrs, proxy
        self._campus, self._random = campus, Random(seed)
        self.site.configure(statements={"level": level})
        self.unsent = jumbled((value for _, value in campus.records(campus.reading)), seed)
        self.size, self.topic = len(self.unsent), kafka.new_topic()
        self._producer = Producer(kafka.settings(self.topic))
        self.out = self.site.folder / "out.jsonl"
        self.config = settings_of(
            self.site,
            kafka=kafka,
            topic=self.topic,
            kafka_more={"session_timeout_s": session_timeout_s, "timeout_s": 3},
            lrs=proxy,
            statements={"file": self.out, "level": level},
        )

    def close(self):
        self._producer.close()

    def service(self, *arguments, name="lector"):
        """PostgreSQL shows `name` as the application name of the service's sessions."""
        return Running(self.config, *arguments, env=os.environ | {"PGAPPNAME": name})

    def feed(self, part):
        """The records have no key, so that a learner is on every partition."""
        count = max(1, round(part * self.size))
        some, self.unsent = self.unsent[:count], self.unsent[count:]
        self._producer.write(self.topic, ((None, value) for value in some))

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
        return self.site.deck(f"extra-{self._random.getrandbits(32)}.md", ["Parsing"], course="c1")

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

    def finish(self, service, timeout_s=120):
        self.feed(1)
        service.wait_for(self.is_idle, timeout_s)
        assert service.stop() == 0
        assert self._campus.slide_times() == self._campus.truth
        made, held = self.site.statements(), self.lrs.statements()
        assert made
        hidden = {
            one["object"]["id"] for one in made if one["verb"]["id"] == VOIDED and self.lrs.honours_voiding
        }
        assert sorted(one["id"] for one in held) == sorted({one["id"] for one in made} - hidden)
        assert told(held) == (self.site.to_tell(),) * 2
        assert [line[7:43] for line in self.out.read_text().splitlines()] == [one["id"] for one in made]

    def is_idle(self):
        """Whether all that was fed has been counted and delivered."""
        with suppress(StoreError), self.site.store.read() as db:
            work = backlog(db)
            left = work.days_to_derive + work.days_to_tell + sum(sink.queued for sink in sink_states(db))
            return sum(stored_offsets(db).values()) >= self.size - len(self.unsent) and not left
        return False


def freeze(pid):
    """Stop a process, and return the function that lets it go on."""
    os.kill(pid, signal.SIGSTOP)
    wait_for(lambda: "T (stopped)" in Path(f"/proc/{pid}/status").read_text())
    return lambda: os.kill(pid, signal.SIGCONT)
