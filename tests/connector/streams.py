"""Simulated reading of a site's course, as records and as the slide times that they should give."""

import shutil
from collections import Counter
from random import Random
from urllib.parse import unquote

from lector.adapters.documents.sandbox import read_decks
from lector.adapters.kafka.producer import produce
from lector.adapters.xapi.agents import display
from lector.adapters.xapi.simulated import encode
from lector.connector.offline.simulation import material_id
from lector.connector.pipeline.refresh.course_sources import folder_source
from lector.scoring.reading.events import SECOND
from lector.scoring.simulation.semester import simulate
from tests.connector.site import at


def copy_course(site, folder, name="c"):
    shutil.copytree(folder, site.courses / name, copy_function=shutil.copyfile).chmod(0o755)


def reading_of(site, *, course="c", start="2024-04-08T00:00", days=3, learners=5, seed=1, **options):
    listing = folder_source(site.courses / course, site.settings).listing()
    read = read_decks([file.path for file in listing.decks])
    return simulate(
        [(material_id(deck.name), len(deck.slides)) for deck in read],
        learners=learners,
        seed=seed,
        start_us=at(start),
        days=days,
        calendar=listing.course.calendar,
        course=listing.course.id,
        **options,
    )


def true_times(*readings):
    """In the form of `Site.slide_times`."""
    totals = Counter()
    for reading in readings:
        for (learner, material, page, day, in_class), time_us in reading.true_times():
            name = unquote(material.rpartition("/")[2])
            totals[display(learner), name, page, day.isoformat(), in_class] += time_us
    return {key: time_us / SECOND for key, time_us in totals.items()}


def jumbled(events, seed=1):
    """Shuffled, with a fifth of them repeated."""
    random, events = Random(seed), list(events)
    events += random.sample(events, len(events) // 5)
    random.shuffle(events)
    return events


def send(kafka, topic, events):
    """Each under a key of its own, so that a learner is on every partition."""
    produce(kafka.settings(topic), topic, ((b"%d" % n, encode(event)) for n, event in enumerate(events)))
