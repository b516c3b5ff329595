"""A simulated class whose failing students read as long as the others, but on other topics."""

from datetime import date, timedelta
from random import Random

from lector.connector.offline.simulation import material_id
from lector.scoring.simulation.semester import simulate
from tests.connector.site import HOME, at

TOPICS = [
    *("Recursion", "Closures", "Monads", "Sorting", "Hashing", "Graphs", "Parsing", "Typing"),
    *("Queues", "Stacks", "Heaps", "Automata", "Caching", "Threads", "Sockets", "Compilers"),
]


def lay_out(site, course="c", first=date(2024, 4, 8), weeks=3):
    """Two decks of eight topics, each on two slides."""
    for name, topics in (("1.md", TOPICS[:8]), ("2.md", TOPICS[8:])):
        site.deck(name, topics * 2, course=course)
    last = first + timedelta(weeks * 7 - 1)
    site.describe(f'id = "urn:{course}"\nfirst_day = {first}\nlast_day = {last}\n', course=course)


def grades_of(students, seed, prefix="s"):
    """A quarter fail."""
    letters = ["F", "A", "B", "C"] * students
    return dict(
        zip(
            (f"{prefix}{n:03}" for n in range(students)),
            Random(seed).sample(letters[:students], students),
            strict=True,
        )
    )


def reading_by(grades, seed, course="c", first=date(2024, 4, 8), weeks=3, lean=0.4):
    """Failing students stay `lean` longer on two pages in four and as much shorter on the others.

    Every student also has likings of their own.
    """

    def interest(learner, material, page):
        side = 1 if page % 4 in (0, 1) else -1
        own = Random(f"{seed} {learner} {material} {page % 8}").lognormvariate(0, 0.3)
        return own * (1 + lean * side * (grades[learner.rpartition(" ")[2]] == "F"))

    return simulate(
        [(material_id(name), 16) for name in ("1.md", "2.md")],
        learners=[f"account {HOME} {name}" for name in grades],
        seed=seed,
        start_us=at(f"{first}T00:00"),
        days=weeks * 7,
        course=f"urn:{course}",
        sessions_per_day=0.5,
        interest=interest,
    )


def write_grades(path, grades, column="grade"):
    path.write_text(f"userid,{column}\n" + "".join(f"{name},{grade}\n" for name, grade in grades.items()))
    return path
