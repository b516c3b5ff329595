"""The labelled texts that the topic benchmarks use.

`slide-topics/` holds model-labelled topics for further slides of four of the shared courses, drawn at random.
"""

import gzip
import os
import re
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from lector.adapters.csv.topics import read_slide_labels
from lector.connector.config.loader import load_settings
from lector.connector.offline.course_folder import CourseFolders
from lector.connector.offline.evaluation import LabelledCourse, courses_in, read_labelled
from lector.scoring.slides import Deck, Slide
from tests.conftest import SHARED

MANUALS = ("R-intro", "R-lang", "octave")
_NODES = 330
_SHORTEST_SECTION = 700


def shared_courses():
    folders = CourseFolders(load_settings())
    return [read_labelled(folders, folder) for folder in courses_in(SHARED / "courses")]


def author_of(course):
    credits = (SHARED / "courses" / course.name / "SOURCE.txt").read_text()
    return re.search(r"^Authors: ([^(,\n]*)", credits, re.M)[1].strip()


def with_further_labels(course):
    """Return the course with its further labels in place of its own, or with none."""
    path = Path(__file__).with_name("slide-topics") / f"{course.name}.csv"
    return replace(course, labels=read_slide_labels(path, course.decks) if path.exists() else None)


def manuals():
    """Load untitled prose: the sections of GNU manuals, labelled by their headings and index entries."""
    folder = Path(os.environ.get("INFOPATH") or "/usr/share/info")
    found = {
        name: sorted(folder.glob(f"{name}.info*.gz"), key=lambda p: (len(p.name), p)) for name in MANUALS
    }
    if not all(found.values()):
        print(f"No prose: {folder} (INFOPATH) lacks Debian's r-doc-info and octave-doc.", file=sys.stderr)
        return []
    return [
        _manual(name, "".join(gzip.decompress(path.read_bytes()).decode() for path in paths))
        for name, paths in found.items()
    ]


def _manual(name, text):
    nodes = re.findall(r"\x1f\nFile: [^\n]*?Node: ([^,\n]*)[^\n]*\n([^\x1f]*)", text)
    index = "".join(body for node, body in nodes if "concept index" in node.lower())
    entries = defaultdict(list)
    for entry, node in re.findall(r"^\* (.+?)(?: <\d+>)?:\s+(.+?)\.\s+\(line", index, re.M):
        entries[node].append(entry)
    chapters, labels = defaultdict(list), {}
    for node, body in nodes[:_NODES]:
        heading = re.match(r"\n(\d+)[\d.]* (.*)\n[-=*.]+\n", body)
        if heading and len(prose := _prose(body[heading.end() :])) >= _SHORTEST_SECTION:
            chapters[heading[1]].append(Slide("", prose))
            labels[len(chapters) - 1, len(chapters[heading[1]])] = _phrases([*entries[node], heading[2]])
    decks = [Deck(number, tuple(slides)) for number, slides in chapters.items()]
    return LabelledCourse(name, None, decks, None, labels)


def _prose(section):
    """Return the paragraphs, without the menu, examples and code."""
    blocks = re.split(r"\n\n+", section.partition("* Menu")[0])
    text = "\n".join(" ".join(b.split()) for b in blocks if b.strip() and not b.startswith(("     ", " -- ")))
    return re.sub("‘[^’]*’", "…", text).replace("_", "")


def _phrases(entries):
    parts = (re.split(", | and | in | for ", entry.removeprefix("The ")) for entry in entries)
    return [[phrase] for phrase in sorted({phrase.lower() for part in parts for phrase in part})]
