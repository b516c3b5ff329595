"""A service between the real broker and a real LRS, whose every run must end with the truth."""

import os
import signal
import time
from contextlib import suppress
from random import Random

from lector.connector.store.database import StoreError
from lector.connector.store.queries.status import backlog, sink_states
from tests.connector.running import Running, settings_of
from tests.connector.site import VOIDED, told
from tests.connector.streams import jumbled, reading_of, send, true_times
from tests.services.server import children

STAGES = ("ingest", "derive", "publish", "refresh")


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

    def service(self, *arguments):
        return Running(self.config, *arguments)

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
        self.site.deck(f"extra-{self._random.getrandbits(32)}.md", ["Parsing"])

    def kill_in(self, stage, part):
        """Starts a service, and kills it at a random moment soon after that stage is seen to have work."""
        before = len(self.proxy.requests)
        with self.service() as service:
            service.wait_for(lambda: service.logged("Started"))
            if stage == "refresh":
                self.new_deck()
            self.feed(part)
            busy = {
                "ingest": lambda: True,
                "derive": lambda: self._backlog().days_to_derive or len(self.proxy.requests) > before,
                "publish": lambda: len(self.proxy.requests) > before,
                "refresh": lambda: children(service.process.pid),
            }[stage]
            with suppress(TimeoutError):  # The part may hold only repeats.
                service.wait_for(busy, 10)
            time.sleep(self._random.uniform(0, {"derive": 0.5, "publish": 0.03}.get(stage, 2.5)))

    def finish(self, service):
        self.feed(1)
        service.wait_for(self._settled)
        assert service.stop() == 0
        made, held = self.site.statements(), self.lrs.statements()
        hidden = {
            one["object"]["id"] for one in made if one["verb"]["id"] == VOIDED and self.lrs.honours_voiding
        }
        assert sorted(one["id"] for one in held) == sorted({one["id"] for one in made} - hidden)
        assert told(held) == (self.site.to_tell(), self.site.to_tell())
        assert [line[7:43] for line in self.out.read_text().splitlines()] == [one["id"] for one in made]

    def _backlog(self):
        with self.site.store.read() as db:
            return backlog(db)

    def _settled(self):
        with suppress(StoreError):
            if (
                self.site.slide_times() == self._truth
                and told(self.site.statements())[0] == self.site.to_tell()
            ):
                return not any(sink.queued for sink in self.sinks().values())
        return False


def freeze(pid):
    """Returns the function that thaws it."""
    os.kill(pid, signal.SIGSTOP)
    return lambda: os.kill(pid, signal.SIGCONT)
