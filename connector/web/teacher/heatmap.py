"""Lays out and shades the heat map of students against topics."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from fastapi import APIRouter, Response

from lector.connector.access.decks import open_decks
from lector.connector.analytics.scope import median_on, middle, topic_seconds
from lector.connector.analytics.topic_slides import PlacedTopic, placed_topics
from lector.connector.web.current_user import TheUser
from lector.connector.web.rendering import PageSlice

_ROWS, _COLUMNS = 50, 10
# Where the shades change, in minutes. The first scale that holds most of the cells is taken.
_SCALES = (
    (0.1, 0.2, 0.5, 1),
    (0.5, 1, 2, 4),
    (1, 2, 5, 10),
    (2, 5, 10, 20),
    (5, 10, 20, 40),
    (15, 30, 60, 120),
)
_COVERED = 0.85

TopicOrder = Literal["rank", "time", "slides"]


router = APIRouter(prefix="/teacher/{course:int}")


@router.get("/")
def heat_map(
    user: TheUser,
    week: int = 0,
    group: str = "",
    order: TopicOrder = "rank",
    sort: Literal["name", "least", "most"] = "name",
    rows: int = 1,
    columns: int = 1,
) -> Response:
    with user.store.read() as db:
        scope = user.scope(db, week, group)
        seconds = topic_seconds(db, scope)
        topics = placed_topics(db, user.course, open_decks(db, user))
    totals = {number: sum(times.values()) for number, times in seconds.items()}
    by_topic: Counter[int] = Counter()
    for times in seconds.values():
        by_topic.update(times)
    topics = [topic for topic in topics if topic.places or topic.number in by_topic]
    sign = {"name": 0, "least": 1, "most": -1}[sort]
    students = sorted(scope.students.values(), key=lambda student: sign * totals[student.number])
    shown = PageSlice(_ordered(topics, order, by_topic), columns, _COLUMNS)
    scale = _scale([times[t.number] for times in seconds.values() for t in shown if t.number in times])
    return user.page(
        "heat.html",
        scope=scope,
        order=order,
        sort=sort,
        students=PageSlice(students, rows, _ROWS),
        topics=shown,
        seconds=seconds,
        totals=totals,
        medians={topic.number: median_on(topic.number, seconds.values()) for topic in shown},
        median_total=middle(totals.values()),
        learners_read=sum(map(bool, totals.values())),
        topics_read=sum(topic.number in by_topic for topic in topics),
        former_s=sum(by_topic[number] for number in by_topic.keys() - {0, *(t.number for t in topics)}),
        scale=scale,
        shade=lambda time_s: bisect_right(scale, time_s / 60) + 1 if time_s else 0,
    )


def _ordered(
    topics: Sequence[PlacedTopic], order: TopicOrder, seconds: Mapping[int, float]
) -> list[PlacedTopic]:
    """Sort the topics. Those that nobody read in this period come last, as most belong to other weeks."""

    def key(topic: PlacedTopic) -> tuple[float, ...]:
        if order == "slides" and topic.places:
            return topic.number not in seconds, topic.places[0].deck.position or 0, topic.places[0].page
        return topic.number not in seconds, -seconds.get(topic.number, 0) if order == "time" else 0

    return sorted(topics, key=key)


def _scale(times_s: list[float]) -> Sequence[float]:
    high_s = sorted(times_s)[int(_COVERED * len(times_s))] if times_s else 0
    return next((scale for scale in _SCALES if high_s <= 1.5 * 60 * scale[-1]), _SCALES[-1])
