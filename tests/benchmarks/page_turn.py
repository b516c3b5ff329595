"""The server's CPU time for a page turn with a warm cache, beside the checkout of a release.

Give that checkout's path as the argument or in LECTOR_RELEASE. Without one, it checks out the first release.
"""

import html
import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from tests.benchmarks.load import verdict
from tests.conftest import SHARED
from tests.connector.running import write_settings
from tests.services.server import wait_for

HERE, RELEASE = Path(__file__).parents[2], "68f4e60"
PAGES, ROUNDS, TURNS = 10, 5, 100
RUN_PAGES = 16


@contextmanager
def served(checkout, folder):
    """A student's client on `lector serve` from this checkout, with SQLite and no other stage."""
    (folder / "lector").mkdir(parents=True)
    for package in ("adapters", "connector", "scoring"):
        (folder / "lector" / package).symlink_to(checkout.resolve() / package)
    shutil.copytree(SHARED / "courses/en-ai/materials", folder / "course")
    (folder / "none.jsonl").touch()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    write_settings(
        folder / "lector.toml",
        db="lector.db",
        cache_dir="cache",
        model={"method": "titles"},
        learners={"home_page": "https://lms.example.org"},
        web={"port": port, "stages": False, "requests_per_minute": 1_000_000},
    )
    lector = [sys.executable, "-c", "from lector.connector.cli.main import main; main()"]
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(folder)}, "stderr": subprocess.DEVNULL}
    subprocess.check_output([*lector, "process", "course", "none.jsonl"], **options)
    link = subprocess.check_output([*lector, "link", "--learner", "ann"], text=True, **options).split()[-1]
    server = subprocess.Popen([*lector, "serve"], **options)
    try:
        with httpx.Client(follow_redirects=True, timeout=60, trust_env=False) as client:

            def entered():
                with suppress(httpx.ConnectError):
                    return client.get(link).raise_for_status()

            client.base_url = wait_for(entered).url
            yield Reader(client, server.pid)
    finally:
        server.terminate()
        server.wait()


class Reader:
    """Asks for what its checkout's reader asks for when it turns to a page that the browser has not seen."""

    def __init__(self, client, pid):
        self.client, self.pid, self.page = client, pid, 1
        page = client.get("decks/1").raise_for_status().text
        if view := re.search("data-view='([^']*)'", page):
            view = json.loads(html.unescape(view[1]))
            self.ticket, at = view["ticket"], f"decks/1/{view['revision']}/"
            self.picture, self.pages = at + "{}.webp?width=1600&priority=ahead", len(view["pages"])
            self.texts = list(self.text_addresses(at))
        else:
            self.ticket = re.search('data-ticket="([^"]*)"', page)[1]
            self.picture, self.texts = "decks/1/{}.png?width=1800", []

    def text_addresses(self, at):
        """What reading the whole deck asks for: the first page, each run, and the pages that runs lack."""
        yield f"{at}1.json?priority=view"
        for first in range(1, self.pages + 1, RUN_PAGES):
            yield (run := f"{at}{first}-{first + RUN_PAGES - 1}.json")
            given = len(self.client.get(run).raise_for_status().json())
            for page in range(first + given, min(first + RUN_PAGES, self.pages + 1)):
                yield f"{at}{page}.json?priority=ahead"

    def report(self):
        action = {"kind": "turn", "at": time.time_ns() // 10**6, "left": self.page}
        self.page = action["shown"] = self.page % PAGES + 1
        reply = self.client.post("reading", json={"ticket": self.ticket, "actions": [action]})
        assert reply.raise_for_status().json()["recorded"] == 1

    def fetch_picture(self):
        self.page = self.page % PAGES + 1
        self.client.get(self.picture.format(self.page)).raise_for_status()

    def fetch_texts(self):
        for address in self.texts:
            self.client.get(address).raise_for_status()

    def round(self):
        """Milliseconds for each part of one turn. The whole deck's text is shared among its turns."""
        costs = {"report": self.cost_ms(self.report), "picture": self.cost_ms(self.fetch_picture)}
        if self.texts:
            costs["text"] = self.cost_ms(self.fetch_texts) / (self.pages - 1)
        return costs

    def constant(self):
        self.client.get(self.client.base_url.join("/highlighting.css")).raise_for_status()

    def cost_ms(self, ask):
        before = self.cpu_ms()
        for _ in range(TURNS):
            ask()
        return (self.cpu_ms() - before) / TURNS

    def cpu_ms(self):
        """User and system time of all the server's threads."""
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return 1000 * (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def checked_out(folder):
    archive = subprocess.check_output(["git", "-C", HERE, "archive", RELEASE])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        given = next(iter(sys.argv[1:]), os.environ.pop("LECTOR_RELEASE", None))
        checkouts = {"release": Path(given) if given else checked_out(folder / "checkout"), "now": HERE}
        readers = {name: stack.enter_context(served(path, folder / name)) for name, path in checkouts.items()}
        # The first round fills the caches.
        rounds = [{name: reader.round() for name, reader in readers.items()} for _ in range(1 + ROUNDS)][1:]
        least_ms = readers["now"].cost_ms(readers["now"].constant)
    print(f"A request that checks nothing and gives a constant: {least_ms:.1f} ms")
    totals = {}
    for name in readers:
        parts = {part: median(one[name][part] for one in rounds) for part in rounds[0][name]}
        totals[name] = sum(parts.values())
        each = ", ".join(f"{part} {ms:.1f}" for part, ms in parts.items())
        print(f"{name}: {totals[name]:.1f} ms ({each})")
    share = totals["now"] / totals["release"]
    return verdict("A page turn", f"{share:.2f} of the release's CPU time", "under a third", share < 1 / 3)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
