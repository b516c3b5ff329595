"""Defines course sources, and what a scan of one says about its course."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Literal, Protocol

from lector.adapters.documents.markdown.tools import MarkdownTool
from lector.scoring.availability import Rule
from lector.scoring.calendar import Calendar
from lector.scoring.topic_choices import TopicChoices

WithheldCause = Literal[
    "hidden",
    "hidden_course",
    "stealth",
    "rule",
    "section_rule",
    "token_role",
    "token_service",
    "uploaded",
    "joined",
]
"""Why a deck is withheld. With the two `token_` causes it may well be open, but Moodle does not say so."""


@dataclass(frozen=True, slots=True)
class ListedCourse:
    """One offering of a course, in one term. `id` is an IRI, and `ids` are its further ids."""

    id: str
    title: str
    calendar: Calendar
    language: str | None = None
    ids: tuple[str, ...] = ()
    topics: TopicChoices = TopicChoices()  # noqa: RUF009 (frozen)


@dataclass(frozen=True, slots=True)
class DeckFile:
    """A deck as a local file, which stays in place for as long as its source lists it."""

    key: str
    """Names the deck within its course, across revisions and, where the source can tell, renames."""
    name: str
    """The file name that people see."""
    path: Path
    modified_us: int
    fingerprint: str
    """Cheap to get, and differs whenever the bytes may differ."""
    ids: tuple[str, ...] = ()
    """Material ids by which statements name this deck."""
    page_ids: tuple[int, ...] = ()
    """Each page's database id, for readers that name pages that way."""
    revisions: tuple[tuple[str, Path], ...] = ()
    """(label, file), oldest first and ending with `path`, where events name the revision that was read."""
    withheld: bool = False
    """Students may not be shown it: it is hidden, or has a rule that only its platform can evaluate."""
    title: str = ""
    """What the course page calls it, where that is not the file's name."""
    section: str = ""
    """The heading under which the course page lists it."""
    withheld_cause: WithheldCause | None = None
    availability: Rule | None = None
    """Which students may be shown it and when, if not all of them always."""
    markdown: MarkdownTool | None = None
    """The tool that a Markdown deck is written for, where the course's description names it."""
    images: str = ""
    """Differs whenever the images that the deck keeps in other files may differ."""
    week: int | None = None
    """The week of the course to which its section belongs, from 1, where sections have dates."""

    @property
    def paths(self) -> tuple[Path, ...]:
        """The file of each revision, oldest first."""
        return tuple(path for _, path in self.revisions) or (self.path,)

    @property
    def headings(self) -> tuple[str, ...]:
        """What the course page calls the deck and its section, as far as it does."""
        return tuple(filter(None, (self.title, self.section)))


def markdown_tools(decks: Iterable[DeckFile]) -> dict[Path, MarkdownTool | None]:
    return {path: deck.markdown for deck in decks for path in deck.paths}


@dataclass(frozen=True, slots=True)
class Enrolment:
    """Somebody enrolled in a course, by learner identifier. `score` is the course total in percent."""

    learner: str
    teacher: bool = False
    name: str = ""
    groups: tuple[str, ...] = ()
    score: float | None = None
    group_ids: tuple[str, ...] | None = None
    """The platform's ids of their groups, or None where the roster does not give them."""
    username: str = ""
    non_editing: bool = False
    """A teacher who may not change the course."""
    user_id: str = ""
    """The platform's id for them, which is needed where `learner` is made from the user name."""


@dataclass(frozen=True, slots=True)
class TaskGrade:
    """A learner's entry in a gradebook. `score` is a share, and comes with `marked_us`."""

    learner: str
    handed_in_us: int | None
    marked_us: int | None
    score: float | None


@dataclass(frozen=True, slots=True)
class GradedTask:
    """A task in a gradebook. `id` is the IRI by which statements name it."""

    id: str
    name: str
    due_us: int | None = None
    grades: tuple[TaskGrade, ...] = ()


@dataclass(frozen=True, slots=True)
class Confirmation:
    """When a platform last said which decks students may see, and a digest of all that it said."""

    time_us: int
    digest: str


@dataclass(frozen=True, slots=True)
class Listing:
    """The result of one scan: a course and its decks. `roster` is None where it is not known."""

    course: ListedCourse
    decks: tuple[DeckFile, ...]
    roster: tuple[Enrolment, ...] | None = None
    warnings: tuple[str, ...] = ()
    separate_groups: bool | None = None
    """Whether a non-editing teacher sees only their own groups, or None where that is not known."""
    roster_us: int | None = None
    """When the platform was asked for the roster, or None if it comes from a file."""
    confirmation: Confirmation | None = None
    """Given by a source that can hide a deck at any time, and whose listing may be older than the scan."""
    tasks: tuple[GradedTask, ...] | None = None
    """What the course's gradebook holds, where that is known."""


class CourseSource(Protocol):
    """A folder, manifest entry or Moodle course that holds one course's materials."""

    @property
    def origin(self) -> str:
        """A stable name for this course source, free of secrets: a folder's path, a course's address."""

    @property
    def last_day(self) -> date | None:
        """The course's last day, as far as it is known without a scan. Never raises."""

    def listing(self) -> Listing:
        """Scan the source now. May block. Raises LectorError rather than list too few decks."""


@dataclass(frozen=True, slots=True)
class JoinedSource:
    """Two course sources as one: `main` gives the course and its roster, and `further` adds decks."""

    main: CourseSource
    further: CourseSource

    @property
    def origin(self) -> str:
        return self.main.origin

    @property
    def last_day(self) -> date | None:
        return self.main.last_day

    def listing(self) -> Listing:
        main, further = self.main.listing(), self.further.listing()
        # Both sources may number their decks from 1, and `main` cannot tell who may see the other's.
        decks = (
            replace(deck, key=f"+{deck.key}", withheld=True, withheld_cause="joined")
            for deck in further.decks
        )
        return replace(main, decks=(*main.decks, *decks), warnings=(*main.warnings, *further.warnings))
