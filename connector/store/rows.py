"""The keys and rows of the large tables. Each field has the name of its column in `schema`."""

from msgspec import Struct


class Row(Struct, frozen=True, gc=False, order=True):
    """A hashable record that is as cheap as a tuple, but cannot be read by position."""


class LearnerDay(Row, frozen=True):
    """The unit of derive's work."""

    learner: int
    utc_day: int


class LearnerCourseDay(Row, frozen=True):
    """The unit in which totals change. `day` is the course's local day."""

    course: int
    day: int
    learner: int


class EventRow(Row, frozen=True):
    utc_day: int
    learner: int
    time_us: int
    id: bytes
    operation: int
    material: int | None = None
    page_left: int | None = None
    page_shown: int | None = None
    duration_us: int | None = None
    voided: int = 0


class ActionRow(Row, frozen=True):
    utc_day: int
    learner: int
    id: int
    time_us: int
    context: int
    activity: int


class ReadingKey(Row, frozen=True):
    utc_day: int
    learner: int
    material: int
    course: int
    day: int


class ReadingTotal(Row, frozen=True):
    named: int
    time_us: int


class SlideKey(Row, frozen=True):
    course: int
    day: int
    learner: int
    utc_day: int
    deck: int
    slide: int
    in_class: int
    version: int


class SlideTotal(Row, frozen=True):
    time_us: int
    visits: int
    end_us: int

    def __add__(self, more: "SlideTotal") -> "SlideTotal":
        return SlideTotal(
            self.time_us + more.time_us, self.visits + more.visits, max(self.end_us, more.end_us)
        )


class SeriesKey(Row, frozen=True):
    """A series by unit has the unit's number, negated, as its `topic`."""

    course: int
    day: int
    learner: int
    topic: int
    in_class: int


class TopicTotal(Row, frozen=True):
    """A series' time, the end of its last reading, and the matrix version that it counted under."""

    time_us: int
    end_us: int
    version: int


def course_day(key: ReadingKey | SlideKey | SeriesKey) -> LearnerCourseDay:
    return LearnerCourseDay(key.course, key.day, key.learner)


class StatementRow(Row, frozen=True):
    """What the tables `statements` and `sightings` share: a statement and its series."""

    uuid: str
    body: bytes
    course: int
    day: int
    learner: int
    topic: int
    in_class: int

    @property
    def series(self) -> SeriesKey:
        return SeriesKey(self.course, self.day, self.learner, self.topic, self.in_class)
