"""The server's CPU time for each page at 100 and at 5,000 learners, beside the release's, and its memory.

The release writes the stores, and this checkout upgrades copies of them. LECTOR_RELEASE names a checkout of
the release. A folder given as the argument keeps the stores for the next run.
"""

import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.benchmarks.load import verdict
from tests.benchmarks.memory import MOST_MB, peak_mb
from tests.benchmarks.page_turn import HERE, checked_out
from tests.conftest import SHARED
from tests.connector.running import write_settings
from tests.connector.site import Site
from tests.services.server import wait_for

SIZES = {"small": 100, "large": 5000}
ROUNDS, WARM_REQUESTS, RELOADS, START_S = 2, 8, 6, 180
# The pages that are computed from the whole class, each with the release's page that it replaces.
OF_THE_CLASS = {
    "": "",
    "heat": "",
    "heat?deck=1": "",
    "heat?level=topics": "",
    "heat?q=12": "",
    "quizzes": "",
    "contact": "contact",
    "skipped": "skipped",
    "slides": "slides",
    "slides?deck=1": "slides",
    "students/{student}": "students/{student}",
    "student": "student",
}
OTHERS = ("topics", "prerequisites", "decks", "downloads")
# The release runs this. Its commands would also build statements, which no page reads.
READ = """
import sys
from pathlib import Path
from tests.connector.site import HOME, Site
from tests.connector.streams import reading_of
name, size = sys.argv[1:]
with Site(Path.cwd(), "lector.db") as site:
    learners = [f"account {HOME} {name}{number}" for number in range(int(size))]
    site.once.ingest(reading_of(site, course=name, learners=learners, days=14, sittings_per_day=0.5))
    site.once.derive()
"""


class Installation:
    """A checkout, run on the store in a folder."""

    def __init__(self, checkout, folder):
        self.folder = folder
        self.options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": f"{checkout}/.mypy:{checkout}"}}
        with socket.create_server(("127.0.0.1", 0)) as free:
            web = {"port": free.getsockname()[1], "stages": False, "requests_per_minute": 1_000_000}
        learners = {"home_page": "https://lms.example.org"}
        write_settings(folder / "lector.toml", db="lector.db", cache_dir="cache", learners=learners, web=web)
        self.command = [sys.executable, "-c", "from lector.connector.cli.main import main; main()"]

    def lector(self, *arguments):
        return subprocess.check_output([*self.command, *arguments], text=True, **self.options)

    def add_course(self, name):
        course = self.folder / "courses" / name
        shutil.copytree(SHARED / "courses/en-ai/materials", course, copy_function=shutil.copyfile).chmod(
            0o755
        )
        (course / "course.toml").write_text(f'id = "urn:{name}"\n')
        rows = (f"{name}{number},student,Group {number % 10}\n" for number in range(SIZES[name]))
        (self.folder / "roster.csv").write_text("userid,role,group\n" + "".join(rows))
        (self.folder / "none.jsonl").touch()
        self.lector("process", course, "none.jsonl", "--roster", "roster.csv")
        subprocess.check_call([sys.executable, "-c", READ, name, str(SIZES[name])], **self.options)

    @contextmanager
    def served(self):
        self.server = subprocess.Popen([*self.command, "serve"], stderr=subprocess.DEVNULL, **self.options)
        try:
            yield self
        finally:
            self.server.terminate()
            self.server.wait()

    def cpu_ms(self):
        fields = Path(f"/proc/{self.server.pid}/stat").read_text().rpartition(")")[2].split()
        return 1000 * (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def empty_caches(self):
        with closing(sqlite3.connect(self.folder / "lector.db")) as db, db:
            assert db.execute("UPDATE counters SET value = value + 1 WHERE name = 'generation'").rowcount


class Visitor:
    """The teacher of a course, and for the page "student" one of its students."""

    def __init__(self, site, course):
        self.site, self.course = site, course
        self.teacher, self.student = self.enter("--teacher"), self.enter("--learner", f"{course}1")
        self.number = re.search(r"students/(\d+)", self.teacher.get("?sort=name").text)[1]

    def enter(self, *who):
        link = self.site.lector("link", "--course", f"urn:{self.course}", *who).split()[-1]
        client = httpx.Client(follow_redirects=True, timeout=600, trust_env=False)
        client.base_url = wait_for(lambda: answer(client, link), START_S).url
        return client

    def get(self, page):
        asked = (
            self.student.get("") if page == "student" else self.teacher.get(page.format(student=self.number))
        )
        asked.raise_for_status()

    def cost_ms(self, page, times=1, at_once=1):
        before = self.site.cpu_ms()
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(self.get, [page] * times))
        return self.site.cpu_ms() - before

    def warm_ms(self, page):
        self.get(page)
        return self.cost_ms(page, WARM_REQUESTS) / WARM_REQUESTS

    def cold_ms(self, page, at_once=1):
        self.site.empty_caches()
        return self.cost_ms(page, at_once, at_once)


def answer(client, address):
    with suppress(httpx.ConnectError):
        return client.get(address).raise_for_status()


def make_stores(release, kept):
    """`alone` gets the small course, and `both` also the large one."""
    (kept / "making").mkdir(parents=True)
    site = Installation(release, kept / "making")
    site.add_course("small")
    shutil.copytree(site.folder, kept / "alone")
    site.add_course("large")
    site.folder.rename(kept / "both")


def upgraded(store):
    if not (folder := store.with_suffix(".upgraded")).exists():
        shutil.copytree(store, folder)
    site = Installation(HERE, folder)
    site.lector("migrate")
    with Site(folder, str(folder / "lector.db"), model={}) as stages:
        # The first refresh gives the release's courses their units.
        assert stages.runner.refresh([]) == []
    return site


def least(*measures):
    """Take the measures in turn, so that a busy machine slows all alike."""
    return list(map(min, zip(*([one() for one in measures] for _ in range(ROUNDS)), strict=True)))


def of_release(site):
    """The release keeps the medians for its two pages of one student, so it is started again for each."""
    keeping = ("student", "students/{student}")
    with site.served():
        visitor = Visitor(site, "large")
        costs = {page: visitor.cost_ms(page) for page in set(OF_THE_CLASS.values()).difference(keeping)}
    for page in keeping:
        with site.served():
            wait_for(lambda: answer(visitor.teacher, "downloads"), START_S)
            costs[page] = visitor.cost_ms(page)
    return costs


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        # The commands would refuse this variable as an unknown setting.
        release = Path(os.environ.pop("LECTOR_RELEASE", "") or checked_out(folder / "release"))
        kept = Path(sys.argv[1]).absolute() if sys.argv[1:] else folder / "stores"
        if not (kept / "both").exists():
            make_stores(release, kept)
        before = of_release(Installation(release, kept / "both"))
        both, lone = (stack.enter_context(upgraded(kept / n).served()) for n in ("both", "alone"))
        large, beside, alone = Visitor(both, "large"), Visitor(both, "small"), Visitor(lone, "small")
        return compare(before, large, beside, alone)


def compare(before, large, beside, alone):
    met, small_ms = [], []
    for page in (*OF_THE_CLASS, *OTHERS):
        small, big = least(lambda p=page: alone.warm_ms(p), lambda p=page: large.warm_ms(p))
        figure = f"{big:.0f} ms, {big / small:.1f} times its cost at 100"
        met.append(verdict(f"/{page}, warm", figure, "3 at most", big <= 3 * small))
    for page, old in OF_THE_CLASS.items():
        cold, *small = least(*(lambda p=page, v=one: v.cold_ms(p) for one in (large, alone, beside)))
        small_ms.append(small)
        figure = f"{cold:.0f} ms, {cold / before[old]:.2f} of the release's {before[old]:.0f} ms"
        met.append(verdict(f"/{page}, cold", figure, "0.1 at most", cold <= before[old] / 10))
    ratio = sum(crowded for _, crowded in small_ms) / sum(lone for lone, _ in small_ms)
    figure = f"{ratio:.2f} times their cost alone"
    met.append(verdict("The small course's cold pages beside the large", figure, "1.2 at most", ratio <= 1.2))
    one, many = least(lambda: large.cold_ms("heat"), lambda: large.cold_ms("heat", RELOADS))
    figure = f"{many / one:.1f} times the cost of one"
    met.append(verdict(f"{RELOADS} equal cold requests at once", figure, "2 at most", many <= 2 * one))
    for page in OF_THE_CLASS:
        large.cold_ms(page, RELOADS)
    peak = peak_mb(large.site.server.pid)
    met.append(verdict("The server's peak memory", f"{peak:.0f} MB", f"under {MOST_MB}", peak < MOST_MB))
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
