"""Gathers what the administrator's page shows: the service's health, and the state of each course."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from lector.connector.access.administrators import site_of
from lector.connector.admin.clock_check import retention_waits_since
from lector.connector.config.settings import Settings
from lector.connector.pipeline.refresh.lti_source import COURSE_PAGE
from lector.connector.store.database import now_us
from lector.connector.store.queries import course_health, status
from lector.connector.store.queries.course_health import CourseRefresh, DeckState
from lector.connector.store.queries.status import Backlog, SinkState, SourceState
from lector.scoring.calendar import from_us

_LATE = timedelta(hours=1)
# A course that has ended is scanned once a day.
_STALE = timedelta(days=2)
_BY_DESIGN = ("uploaded", "conditional")


@dataclass(frozen=True, slots=True)
class Health:
    """The state of what all courses share. `late` and `stuck` name the event sources and sinks in trouble."""

    backlog: Backlog
    behind_since: datetime | None
    """When the oldest reading that is not counted yet came in, if that was long ago."""
    sources: list[SourceState]
    late: set[str]
    offset_gaps: int
    sinks: list[SinkState]
    stuck: set[str]
    source_problems: list[str]
    """Why a Moodle site, a root or a manifest could not be listed."""
    clock_jumped_from: datetime | None

    @property
    def is_good(self) -> bool:
        delayed = self.backlog.hold or self.behind_since or self.late or self.stuck
        return not (delayed or self.offset_gaps or self.source_problems or self.clock_jumped_from)


@dataclass(frozen=True, slots=True)
class CourseOverview:
    course: CourseRefresh
    decks: list[DeckState]
    unmatched: list[tuple[str, float]]
    """Each material and its seconds, the longest first."""
    stale: bool
    in_settings: bool
    """`moodle.courses` names it, so it is a problem if Moodle no longer lists it."""

    @property
    def withheld(self) -> list[DeckState]:
        return [deck for deck in self.decks if deck.withheld not in ("", *_BY_DESIGN)]

    @property
    def limited(self) -> list[DeckState]:
        """Return the decks that students do get, but only from an activity or under a date or group rule."""
        return [deck for deck in self.decks if deck.withheld in _BY_DESIGN]

    @property
    def token_causes(self) -> list[str]:
        """Return the causes of withholding that are the administrator's to fix."""
        return sorted({deck.withheld for deck in self.decks if deck.withheld.startswith("token_")})

    @property
    def unreadable(self) -> list[DeckState]:
        return [deck for deck in self.decks if deck.unreadable]

    @property
    def warnings(self) -> list[str]:
        """Return the last scan's warnings, apart from those of unreadable decks."""
        of_decks = {deck.unreadable for deck in self.decks}
        return [warning for warning in self.course.warnings if warning not in of_decks]

    @property
    def state(self) -> str:
        if not (self.course.followed or self.in_settings):
            return "unfollowed"
        if self.course.error or self.stale:
            return "failing"
        problems = self.course.warnings or self.unreadable or self.unmatched or self.token_causes
        return "attention" if problems else "good"


STATES = ("failing", "attention", "good", "unfollowed")


@dataclass(frozen=True, slots=True)
class Overview:
    """`courses` have the worst first. `stray_s` is unmatched reading that names none of them."""

    health: Health
    courses: list[CourseOverview]
    stray_s: float

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(one.state for one in self.courses)
        return {state: found[state] for state in STATES}

    def find(self, text: str, state: str) -> list[CourseOverview]:
        """Return the courses in this state whose title and ids have all these words. Empty text fits all."""
        words = _folded(text).split()

        def fits(course: CourseRefresh) -> bool:
            known = _folded(" ".join((course.title, *course.ids, *course.addresses)))
            return all(word in known for word in words)

        return [one for one in self.courses if state in ("", one.state) and fits(one.course)]


def overview_of(db: Connection, settings: Settings, site: str | None) -> Overview:
    """Describe the courses of one platform's site, or all courses if `site` is None."""

    def own(names: Collection[str]) -> set[str]:
        # A bare id, such as "2", could be any platform's.
        return {name for name in names if site in (None, site_of(name))}

    now, decks = from_us(now_us(db)), course_health.deck_states(db)
    unmatched = course_health.unmatched_by_course(db)
    wanted = {f"{settings.moodle.url}{COURSE_PAGE}{number}" for number in settings.moodle.courses}
    courses, stray = [], own(unmatched)
    for course in course_health.course_refreshes(db):
        if own(course.addresses):
            stray -= (names := own({*course.ids, *course.addresses}))
            stale = bool(course.refreshed and now - course.refreshed > _STALE)
            lost, named = _summed(unmatched, names), not wanted.isdisjoint(course.addresses)
            courses.append(CourseOverview(course, decks[course.number], lost, stale, named))
    courses.sort(key=lambda one: (STATES.index(one.state), _folded(one.course.title), one.course.number))
    return Overview(
        _health(db, settings, now), courses, sum(seconds for _, seconds in _summed(unmatched, stray))
    )


def _health(db: Connection, settings: Settings, now: datetime) -> Health:
    def is_late(moment: datetime | None) -> bool:
        return moment is not None and now - moment > _LATE

    sources, sinks, dirty_since = status.source_states(db), status.sink_states(db), status.dirty_since(db)
    return Health(
        backlog=status.backlog(db),
        behind_since=dirty_since if is_late(dirty_since) else None,
        sources=sources,
        late={source.name for source in sources if is_late(source.caught_up)},
        offset_gaps=len(status.all_gaps(db)),
        sinks=sinks,
        stuck={sink.name for sink in sinks if sink.error or sink.refused or is_late(sink.oldest)},
        source_problems=status.source_problems(db),
        clock_jumped_from=retention_waits_since(db, settings),
    )


def _summed(unmatched: Mapping[str, Mapping[str, float]], names: Collection[str]) -> list[tuple[str, float]]:
    seconds: dict[str, float] = {}
    for name in names:
        for material, time_s in unmatched.get(name, {}).items():
            seconds[material] = seconds.get(material, 0) + time_s
    return sorted(seconds.items(), key=lambda item: (-item[1], item[0]))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
