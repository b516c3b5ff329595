"""What it costs to look at 2,000 unchanged course folders, against a bare walk over the same files."""

import os
import tempfile
import time
from pathlib import Path

from lector.connector.settings import Settings
from lector.connector.sources import Sources

COURSES, DECKS = 2000, 15


def make_courses(root):
    for number in range(COURSES):
        (folder := root / f"course-{number}").mkdir()
        (folder / "course.toml").write_text("first_day = 2024-04-08\nlast_day = 2024-07-31\n")
        for deck in range(DECKS):
            (folder / f"{deck}.pdf").touch()


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    with tempfile.TemporaryDirectory() as root:
        make_courses(Path(root))
        sources = Sources(Settings(materials={"roots": [root]}))

        def look():
            assert sum(len(source.listing().decks) for source in sources.discover()[0]) == COURSES * DECKS

        def walk():
            return [file.stat() for folder in os.scandir(root) for file in os.scandir(folder)]

        first = cpu_seconds(look)
        again, bare = (min(cpu_seconds(work) for _ in range(3)) for work in (look, walk))
    print(f"first look {first:.2f} s; unchanged {again:.2f} s of CPU, {again / bare:.1f} times a bare walk")


if __name__ == "__main__":
    main()
