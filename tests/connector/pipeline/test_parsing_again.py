"""A file that has not changed is parsed again when its parser, its tool or its images have."""

import os

import pytest

from lector.adapters.documents import formats
from lector.connector.config.clock import system_clock
from lector.connector.pipeline.refresh import snapshot
from lector.connector.store.queries.matrix import stored_decks
from lector.scoring.reading.events import SECOND
from tests.connector.site import sitting

MARP = "---\nheadingDivider: 1\n---\n# Recursion\n\n# Closures\n"


def write(site, text):
    path = site.deck("a.md", ["Recursion"])
    path.write_text(text)
    os.utime(path, (1_700_000_000, 1_700_000_000))
    return path


def stored(site):
    with site.store.read() as db:
        (deck,) = stored_decks(db, 1).values()
    return deck


@pytest.fixture
def as_released(monkeypatch):
    """Parse as the release did until `undo` is called: all Markdown is plain, and no parser has a version."""
    read = snapshot.read_decks
    with monkeypatch.context() as patch:
        patch.setattr(formats, "_PARSER_VERSIONS", {})
        patch.setattr(
            snapshot,
            "read_decks",
            lambda paths, *rest, **_: read(paths, *rest[:2], dict.fromkeys(paths, "plain")),
        )
        yield patch


def test_a_file_that_now_splits_differently_is_new_from_the_scan_on(site, as_released):
    write(site, MARP)
    site.process(sitting("ann", "a.md", "2024-04-10T09:00", [10]))
    before = site.statements()
    as_released.undo()
    site.process()
    assert (len(stored(site).version.slides), site.statements()) == (2, before)

    late = sitting("bob", "a.md", "2024-05-10T09:00", [3, 4])
    site.process(late, sitting("cat", "a.md", system_clock() + SECOND, [5, 6]))
    closures = {key[0]: seconds for key, seconds in site.topic_times().items() if key[1] == "Closures"}
    # Ann and Bob read the one page that the deck had then, of which Closures was a small part.
    assert (closures["bob"] / 3, closures["cat"]) == pytest.approx((closures["ann"] / 10, 6), rel=1e-4)


def test_a_file_that_splits_as_before_is_parsed_once_and_gets_no_version(site, as_released):
    write(site, "# Recursion\n---\n# Closures")
    site.refresh()
    as_released.undo()
    assert [(update.version, update.new_versions) for update in site.refresh()] == [(1, 0)]
    assert not site.refresh()


def test_the_course_file_names_the_tool(site):
    folder = write(site, "# Recursion\n\n***\n\n# Closures").parent
    site.refresh()
    assert (len(stored(site).version.slides), stored(site).markdown) == (1, None)
    with (folder / "course.toml").open("a") as file:
        file.write('\nmarkdown = "marp"\n')
    site.refresh()
    assert (len(stored(site).version.slides), stored(site).markdown) == (2, "marp")
    with (folder / "course.toml").open("a") as file:
        file.write('[decks."a.md"]\nmarkdown = "plain"\n')
    site.refresh()
    assert (len(stored(site).version.slides), stored(site).markdown) == (1, "plain")


@pytest.mark.parametrize(
    "image", ["![](img/a%20(1).png)", '<img src="img/a (1).png">', "![][a]\n\n[a]: <img/a (1).png>"]
)
def test_a_changed_image_changes_the_fingerprint_and_not_the_matrix(site, image):
    folder = write(site, f"# Recursion\n{image}").parent / "img"
    folder.mkdir()
    fingerprints = []
    for name, content in [("other.png", "a"), ("a (1).png", "a"), ("a (1).png", "bb"), ("other.png", "bb")]:
        (folder / name).write_text(content)
        site.refresh()
        fingerprints.append(stored(site).fingerprint)
    assert (len(set(fingerprints)), fingerprints[2], site.builds) == (3, fingerprints[3], 1)
