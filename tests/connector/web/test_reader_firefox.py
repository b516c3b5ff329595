"""The reader's main path in Firefox, which Puppeteer drives through WebDriver BiDi."""

import json
import os
import socket
import subprocess
from pathlib import Path

import pytest

from tests.connector.web.served import Served, add_sample
from tests.services.install import Missing, installed, program
from tests.services.server import LOOPBACK

pytestmark = pytest.mark.server


def test_a_student_reads_searches_and_signs_out(sqlite_site):
    try:
        node, firefox = program("node", "Node"), program("firefox-esr", "Debian's firefox-esr")
        modules = installed("puppeteer") / "node_modules"
    except Missing as missing:
        pytest.skip(str(missing))
    add_sample(sqlite_site, "01-recursion.md", "05-graphs.pdf")
    with Served(sqlite_site) as served, socket.socket() as proxy:
        proxy.bind((LOOPBACK, 0))  # It never listens.
        script = Path(__file__).with_name("firefox.js")
        done = subprocess.run(
            [node, script, firefox, served.link("s1"), str(proxy.getsockname()[1])],
            env=os.environ | {"NODE_PATH": str(modules), "HOME": str(sqlite_site.folder)},
            capture_output=True,
            text=True,
            check=False,
        )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert (seen["errors"], seen["picture"], seen["selected"]) == ([], 1000, "Graphs")
    assert seen["height"] > 460
    assert seen["zoom"] == pytest.approx(1.25, abs=0.01)
    assert "\n    if n == 0:\n        return 1" in seen["code"]
    assert seen["last"] == "You are signed out"
    sqlite_site.derive()
    assert len(sqlite_site.slide_times()) == 4
