"""The files of the site that is recorded: a small course, its settings, and simulated reading."""

import gzip
import json
import random
import uuid
from datetime import UTC, datetime, timedelta

COURSE = "https://lms.example.org/course/7"
FIRST_DAY = datetime(2024, 4, 8, tzinfo=UTC)
STUDENTS = [f"s{number:02}" for number in range(1, 21)]
FAILING = STUDENTS[12:19]
ERASED, ALIASED, ALIAS = "s20", "s01", "old-s01"

DECKS = {
    "01-tides.md": {
        "Tides": "The sea rises and falls twice a day. Each rise is a tide.",
        "Moon": "The moon pulls the water towards it.",
        "Spring tides": "Sun and moon in line give the highest tide.",
        "Homework": "Read the tide table of one harbour.",
    },
    "02-waves.md": {"Waves": "Wind makes waves.", "Swell": "Waves that outrun their wind are swell."},
}
ADDED_SLIDE = {"Breakers": "A wave breaks in shallow water."}

_FILES = {
    "lector.toml": """\
[materials]
folders = ["course"]

[model]
method = "titles"

[learners]
home_page = "https://lms.example.org"
aliases = "aliases.csv"

[statements]
file = "statements.jsonl"
after_close_s = 0
longest_wait_s = 0
""",
    "course/course.toml": f"""\
id = "{COURSE}"
ids = ["SEA101"]
title = "The Sea"
language = "en"
time_zone = "Asia/Tokyo"
first_day = 2024-04-08
last_day = 2024-07-19
weekly = [{{ day = "Monday", start = "9:00", end = "10:30" }}]
topics.pin = ["wind"]
""",
    "course/03-currents.ppt": "A format that is left out with a warning.\n",
    "aliases.csv": f"alias,learner\n{ALIAS},{ALIASED}\n",
    "roster.csv": "userid,role,group\nt01,teacher,\n"
    + "".join(f"{name},student,{'AB'[place % 2]}\n" for place, name in enumerate(STUDENTS)),
    "grades.csv": "userid,score\n" + "".join(f"{s},{40 if s in FAILING else 80}\n" for s in STUDENTS),
    "bookroll.csv": """\
userid,contentsid,operationname,pageno,eventtime
s02,01-tides,OPEN,1,2024-04-10 20:00:00
s02,01-tides,NEXT,1,2024-04-10 20:00:10
s02,01-tides,PAGE_JUMP,2,2024-04-10 20:00:50
s02,01-tides,NEXT,3,2024-04-10 20:02:50
s02,01-tides,CLOSE,4,2024-04-10 20:03:20
""",
    "nothing.jsonl": "",
    "no-settings.toml": "",
}


def write_site(folder):
    (folder / "course").mkdir(parents=True)
    for name, text in _FILES.items():
        (folder / name).write_text(text)
    for name, slides in DECKS.items():
        (folder / "course" / name).write_text(markdown(slides))
    simulate = Simulation()
    for name, statements in (
        ("week-1", [*simulate.week(0), *simulate.oddities()]),
        ("week-2", simulate.week(1)),
        ("later", simulate.later()),
    ):
        lines = "".join(f"{json.dumps(statement)}\n" for statement in statements)
        (folder / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines.encode(), mtime=0))


def markdown(slides):
    return "\n---\n\n".join(f"# {title}\n\n{body}\n" for title, body in slides.items())


class Simulation:
    """Students who will fail read less. Those with an even number send statements without ids."""

    def __init__(self):
        self._random = random.Random(1)

    def week(self, number):
        deck, pages = (("01-tides.md", 4), ("02-waves.md", 3))[number]
        statements = []
        for student in STUDENTS:
            for day in (0,) if student in FAILING else (0, self._random.randint(2, 6)):
                name = ALIAS if student == ALIASED and day else student
                longest_s = 20 if student in FAILING else 120
                statements += self.session(name, deck, 7 * number + day, pages, longest_s)
        return statements

    def oddities(self):
        """A void, a record that is rejected, and reading of an unknown deck and before the course began."""
        voided = self.session("s03", "01-tides.md", 1, 3)
        void = voided[1] | {
            "id": self._id(),
            "verb": {"id": "http://adlnet.gov/expapi/verbs/voided"},
            "object": {"objectType": "StatementRef", "id": voided[1]["id"]},
        }
        early = self.session("s05", "01-tides.md", -60, 2)
        for statement in early:
            del statement["context"]["contextActivities"]
        unknown = self.session("s07", "09-unknown.md", 1, 1, 10)
        return [*voided, void, *early, *unknown, unknown[0] | {"id": self._id(), "actor": {}}]

    def later(self):
        """More reading on a day that has statements already, also by the alias and the erased learner."""
        names = (ALIAS, "s02", "newcomer", ERASED)
        return [one for name in names for one in self.session(name, "02-waves.md", 7, 3, minute=50)]

    def session(self, student, deck, day, pages, longest_s=60, minute=5):
        moment, statements = FIRST_DAY + timedelta(days=day, minutes=minute), []
        for page in range(pages + 1):
            verb = "open" if page == 0 else "close" if page == pages else "read"
            positions = {"open": {}, "close": {"end": page}, "read": {"start": page, "end": page + 1}}[verb]
            statement = {
                "actor": {"account": {"homePage": "https://lms.example.org", "name": student}},
                "verb": {"id": f"http://activitystrea.ms/schema/1.0/{verb}"},
                "object": {"id": f"https://reader.example.org/materials/{deck}"},
                "context": {
                    "contextActivities": {"parent": [{"id": COURSE}]},
                    "extensions": {
                        f"https://w3id.org/xapi/ebook/extensions/{which}Position": number
                        for which, number in positions.items()
                    },
                },
                "timestamp": moment.isoformat(),
            }
            if verb == "read":
                statement["result"] = {"duration": "PT100S"}
            statements.append(statement if student[-1] in "02468" else statement | {"id": self._id()})
            moment += timedelta(seconds=self._random.randint(longest_s // 2, longest_s))
        return statements

    def _id(self):
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))
