"""SIGKILLs on the campus, shared among both databases and both levels. `kills [COUNT [SEED]]`.

Each worker dies a random moment after a random write of a random stage, so the kills land in the work
however busy the machine is. A wrong total, or a statement that the LRS lacks or holds twice, fails the run.
SIGUSR1 ends the kills early, and the run is still checked.
"""

import os
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from itertools import count, islice, product
from pathlib import Path
from random import Random

from sqlalchemy import Engine, event

from tests.benchmarks.forked import Forked
from tests.benchmarks.load import COURSES
from tests.connector.campus import LRS_LATENCY_S, Campus
from tests.connector.faults.trial import Trial
from tests.connector.site import Site
from tests.services.broker import Kafka
from tests.services.lrs import LearningLocker, Ralph
from tests.services.postgres import Postgres
from tests.services.proxy import FaultProxy

STAGES = ("--stages", "ingest,derive,publish")
MOST_WRITES = {"kafka": 6, "derive": 10, "publish-lrs": 2, "publish-file": 2}
"""By a worker's thread, about as many writes as one round of its work makes."""
LONGEST_DELAY_S = 0.02


def die_after(thread, writes, delay_s):
    numbers = count(1)

    @event.listens_for(Engine, "before_cursor_execute")
    def before(_, __, sql, *___):
        writing = threading.current_thread().name == thread and sql.startswith(("INSERT", "UPDATE", "DELETE"))
        if writing and next(numbers) == writes:
            threading.Timer(delay_s, os.kill, (os.getpid(), signal.SIGKILL)).start()


def doomed(trial, random):
    """Start a worker, and return it with the thread that will kill it."""
    thread = random.choice(list(MOST_WRITES))
    moment = (random.randint(1, MOST_WRITES[thread]), random.uniform(0, LONGEST_DELAY_S))
    return Forked(trial.config, *STAGES, prepare=partial(die_after, thread, *moment)), thread


def deaths(trial, random, kills):
    """Keep the workers running and supplied with work, and yield the thread that killed each."""
    workers, running = 1 if trial.site.store.path else 4, []
    try:
        while True:
            running += [doomed(trial, random) for _ in range(workers - len(running))]
            dead = [(worker, thread) for worker, thread in running if worker.process.wait(0.3 / workers)]
            if not dead and trial.is_idle():
                if not trial.unsent:
                    return
                trial.feed(0.4 / kills)
            for worker, thread in dead:
                running.remove((worker, thread))
                with worker:
                    assert (status := worker.kill()) == -signal.SIGKILL, status
                trial.feed(0.4 / kills)
                yield thread
    finally:
        for worker, _ in running:
            with worker:
                worker.kill()


def run(name, trial, kills, seed, interrupted):
    died = Counter()
    with closing(deaths(trial, Random(f"{name} {seed}"), kills)) as threads:
        for thread in islice(threads, kills):
            died[thread] += 1
            if died.total() % 25 == 0:
                print(f"{name}: {died.total()} kills so far", file=sys.stderr)
            if interrupted.is_set():
                break
    with Forked(trial.config, *STAGES) as service:
        trial.finish(service, 1800)
    moments = ", ".join(f"{number} {thread}" for thread, number in died.most_common())
    sent = len(trial.site.statements())
    print(
        f"{name}: {died.total()} kills ({moments}); true totals; {sent:,} statements, once each", flush=True
    )


def main(kills=1000, seed=1):
    each, interrupted = kills // 4, threading.Event()
    signal.signal(signal.SIGUSR1, lambda *_: interrupted.set())
    with Kafka() as kafka, Postgres() as postgres, ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        runs = []
        for server, level in product((Ralph, LearningLocker), ("topic", "unit")):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            database = f"{folder}/lector.db" if server is Ralph else postgres.new_database()
            site, lrs = stack.enter_context(Site(folder, database)), stack.enter_context(server())
            proxy = stack.enter_context(FaultProxy(lrs))
            proxy.intercept = lambda _: time.sleep(LRS_LATENCY_S)
            campus = Campus(site, courses=COURSES, learners=each, seed=seed)
            trial = Trial(campus, kafka, lrs, proxy, seed=seed, level=level, session_timeout_s=1.5)
            stack.callback(trial.close)
            name = f"{'SQLite' if site.store.path else 'PostgreSQL'} and {server.__name__}, by {level}"
            print(f"{name}: {len(campus.enrolments)} learners, {trial.size:,} records", flush=True)
            runs.append(partial(run, name, trial, each, seed, interrupted))
        for one in [pool.submit(one) for one in runs]:
            one.result()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
