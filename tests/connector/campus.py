"""A simulated campus, as the fixture of the fault tests and benchmarks.

Every course has the same file names, and each learner takes several courses. As at the start of a term,
nobody is known before their first statement. Most statements are not about reading, and some of those come
from strangers in courses that are not followed.
"""

import json
import uuid
from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import product
from operator import attrgetter
from random import Random

from lector.adapters.xapi.agents import display, to_agent
from lector.adapters.xapi.parser import StatementParser
from lector.adapters.xapi.simulated import encode
from lector.connector.service.metrics import Metrics
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.queries.times import slide_time_rows
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import SECOND, Material
from lector.scoring.simulation.semester import simulate
from lector.scoring.simulation.session import SimulatedDeck
from tests.connector.site import HOME, at, markdown_parsed_here, sitting

START = "2024-04-08T00:00"
DECKS = ("01-intro.md", "02-methods.md")
LRS_LATENCY_S = 0.1
_COURSES_EACH = 3
_WORDS = [
    "".join(parts).title() for parts in product(*[("ba", "ke", "li", "mo", "nu", "pa", "ro", "su")] * 4)
]
_ACTIVITIES = ("forum", "quiz", "wiki", "url", "assign")


def course_id(number):
    return f"{HOME}/course/view.php?id={number}"


def learner(name):
    return f"account {HOME} {name}"


def gauge(site, name):
    return Metrics(site.store).registry.get_sample_value(name)


class Campus:
    """Sets the courses up in a site. Its full size is 300 courses and 10,000 learners."""

    def __init__(self, site, *, courses=4, learners=6, days=2, pages=6, seed=1, **reading):
        self.site, self.courses, self._pages, self._seed = site, range(1, courses + 1), pages, seed
        random = Random(seed)
        self.enrolments = {
            learner(f"s{number}"): random.sample(self.courses, min(courses, _COURSES_EACH))
            for number in range(learners)
        }
        self._simulation = simulate(
            [("", 1)], learners=0, seed=seed, start_us=at(START), days=days, **reading
        )
        for course in self.courses:
            self._write(course)
        with markdown_parsed_here():
            site.refresh()

    def topics(self, course):
        """The course's own topics. Each is the title of two slides."""
        count = self._pages * len(DECKS) // 2
        return [_WORDS[(course * count + number) % len(_WORDS)] for number in range(count)]

    def describe(self, course, more=""):
        self.site.describe(f'id = "{course_id(course)}"\n{more}', course=f"c{course}")

    def material(self, course, deck=DECKS[0]):
        return Material(f"https://reader.example.org/{course}/{deck}", course_id(course))

    def session(self, name, course, start):
        """The events of somebody who reads six pages of a course's first deck, for five seconds each."""
        material = self.material(course)
        return sitting(name, "", start, [5] * 6, course=material.course, material=material.id)

    @cached_property
    def reading(self):
        """Every reading event, in time order."""
        return sorted((event for one in self._simulations() for event in one), key=attrgetter("time_us"))

    def records(self, events, others=19):
        """Yield Kafka's keys and values: each event, and then `others` that are not about reading."""
        random = Random(f"{self._seed} {events[:1]}")
        for event in events:
            yield event.learner.encode(), encode(event)
            for _ in range(others):
                who, course = event.learner, random.choice(self.enrolments[event.learner])
                if random.random() < 0.2:
                    who, course = learner(f"stranger{random.randrange(3000)}"), 9000 + random.randrange(100)
                yield who.encode(), _other_activity(who, course, event.time_us, random)

    def parsed(self, events):
        """What ingest makes of the records of these events."""
        read = StatementParser(self.site.settings.readers).read
        return [one for _, value in self.records(events) for one in read(value, "", at("2100-01-01"))]

    @cached_property
    def truth(self):
        """The seconds really spent, in the form of `slide_times`."""
        totals = Counter()
        for simulation in self._simulations():
            for key, time_us in simulation.true_times():
                course, deck = key.material.split("/")[-2:]
                totals[course_id(course), display(key.learner), deck, key.page, key.day] += time_us
        return {key: time_us / SECOND for key, time_us in totals.items()}

    def slide_times(self):
        """The seconds in the store, by (course, learner, deck, page, day)."""
        with self.site.store.read() as db:
            rows = [row for course in all_courses(db) for row in slide_time_rows(db, course)]
        return {(row.course, row.learner, row.material, row.page, row.day): row.seconds for row in rows}

    def _simulations(self):
        for who, courses in self.enrolments.items():
            decks = [SimulatedDeck(self.material(*one), self._pages) for one in product(courses, DECKS)]
            yield replace(self._simulation, learners=(who,), decks=tuple(decks))

    def _write(self, course):
        titles = [topic for topic in self.topics(course) for _ in range(2)]
        for number, deck in enumerate(DECKS):
            self.site.deck(deck, titles[number * self._pages :][: self._pages], course=f"c{course}")
        self.describe(course)


def _other_activity(who, course, time_us, random):
    """A view of one of a course's activities, in the manner of Moodle's log store."""
    kind = random.choice(_ACTIVITIES)
    address = f"{HOME}/mod/{kind}/view.php?id={course * 100 + random.randrange(20)}"
    in_course = {
        "id": course_id(course),
        "definition": {"type": "http://id.tincanapi.com/activitytype/lms/course"},
    }
    statement = {
        "id": str(uuid.UUID(int=random.getrandbits(128), version=4)),
        "actor": to_agent(who) | {"name": "Simulated learner"},
        "verb": {"id": "http://id.tincanapi.com/verb/viewed", "display": {"en": "viewed"}},
        "object": {"id": address, "definition": {"name": {"en": f"A {kind} of the course"}}},
        "timestamp": from_us(time_us + random.randrange(60 * SECOND)).isoformat(),
        "context": {"platform": "Moodle", "language": "en", "contextActivities": {"grouping": [in_course]}},
    }
    return json.dumps(statement).encode()
