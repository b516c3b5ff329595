"""OpenLA, the reference for BookRoll's page times. It needs pandas 1, hence an environment of its own."""

import json
import subprocess
import sys

import pytest
from filelock import FileLock

from tests.services.install import CACHE, require_marker

VERSION = "0.3.0"

_PAGE_WISE = """
import json, sys, time
import OpenLA
stream = OpenLA.CourseInformation(event_stream_file=sys.argv[1]).load_eventstream()
start = time.process_time()
pages = OpenLA.convert_into_page_wise(stream, count_operation=False).df
seconds = time.process_time() - start
rows = pages[["userid", "contentsid", "pageno", "reading_seconds"]].to_json(orient="values")
json.dump([json.loads(rows), seconds], sys.stdout)
"""


def python():
    """OpenLA's interpreter, installed on first use. Skips the test where that cannot be done."""
    require_marker()
    folder = CACHE / f"openla-{VERSION}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "installed").exists():
            _install(folder)
    return folder / "bin/python"


def _install(folder):
    packages = [f"openla=={VERSION}", "pandas<2", "numpy<2"]
    # pandas 1 has no wheels for a Python later than 3.11.
    for command in (
        ["venv", "--clear", "--python", "3.11", folder],
        ["pip", "install", "--python", folder, *packages],
    ):
        done = subprocess.run([sys.executable, "-m", "uv", *command], capture_output=True, text=True)
        if done.returncode:
            pytest.skip(f"needs OpenLA, which uv could not install on Python 3.11: {done.stderr[-300:]}")
    (folder / "installed").touch()


def page_wise(log):
    """A BookRoll CSV file's {(user, contents, page): seconds}, and the CPU seconds the conversion took."""
    done = subprocess.run([python(), "-c", _PAGE_WISE, log], capture_output=True, text=True, check=True)
    rows, cpu_seconds = json.loads(done.stdout)
    return {(str(user), str(contents), page): seconds for user, contents, page, seconds in rows}, cpu_seconds
