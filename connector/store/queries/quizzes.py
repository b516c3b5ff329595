"""Reads a course's quiz questions, and each learner's last answer to each."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, select

from lector.adapters.materials.files import natural_order
from lector.connector.store.queries.activity import CANONICAL, contexts_of
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.results import STANDS, WITH_ACTIONS
from lector.connector.store.schema.activity import questions, results, tasks
from lector.connector.store.schema.events import learners
from lector.connector.store.surrogate_ids import short_digest

_PASS_MARK = 0.5


class Quiz(NamedTuple):
    """`number` is a hash of the id, and so is the same in every store."""

    number: int
    id: str
    name: str


@dataclass(frozen=True, slots=True)
class StoredQuestion:
    """A question of one quiz, in the longest of its wordings. `number` is a hash of both their ids."""

    number: int
    id: str
    name: str
    text: str
    quiz: Quiz
    wordings: tuple[tuple[int, int], ...]
    """The (task, question) numbers under which its answers are stored."""


class Answer(NamedTuple):
    """`right` is None if the statement does not say, as with Moodle's short answers."""

    time_us: int
    right: bool | None


def course_questions(db: Connection, course: StoredCourse) -> list[StoredQuestion]:
    """Return the questions that statements have named, by the name of their quiz and then by id."""
    query = select(questions, tasks.c.iri.label("quiz"), tasks.c.name.label("quiz_name"))
    query = query.join(tasks, tasks.c.id == questions.c.task)
    names: dict[str, str] = defaultdict(str)
    worded = defaultdict(list)
    for row in db.execute(query.where(tasks.c.context.in_(contexts_of(db, course)))):
        names[row.quiz] = max(names[row.quiz], row.quiz_name, key=lambda name: (len(name), name))
        worded[row.quiz, row.iri].append(row)
    found = []
    for (quiz, iri), rows in worded.items():
        shown = max(rows, key=lambda row: (len(row.text), row.text, row.name))
        of = Quiz(_number(quiz), quiz, names[quiz] or quiz)
        wordings = tuple(sorted((row.task, row.id) for row in rows))
        found.append(StoredQuestion(_number(quiz, iri), iri, shown.name, shown.text, of, wordings))
    return sorted(found, key=lambda one: tuple(map(natural_order, (one.quiz.name, one.quiz.id, one.id))))


def last_answers(
    db: Connection, asked: Sequence[StoredQuestion], only: Collection[int] | None = None
) -> dict[int, dict[int, Answer]]:
    """Return the answers by question and then by canonical learner. `only` names identifiers to look at.

    A marked answer outranks one without a mark. Of two at one time, the wrong one counts.
    """
    found: dict[int, dict[int, Answer]] = {one.number: {} for one in asked}
    answers_to = {wording: found[one.number] for one in asked for _, wording in one.wordings}
    query = select(CANONICAL, *results.c["question", "time_us", "success", "score"]).select_from(
        WITH_ACTIONS.join(learners, learners.c.id == results.c.learner)
    )
    query = query.where(results.c.task.in_({task for one in asked for task, _ in one.wordings}), STANDS)
    if only is not None:
        query = query.where(results.c.learner.in_(only))
    for learner, wording, time_us, success, score in db.execute(query):
        if (answers := answers_to.get(wording)) is not None:
            new = Answer(time_us, score >= _PASS_MARK if success is None and score is not None else success)
            answers[learner] = max(answers[learner], new, key=_rank) if learner in answers else new
    return found


def _rank(answer: Answer) -> tuple[bool, int, bool]:
    return answer.right is not None, answer.time_us, not answer.right


def _number(*ids: str) -> int:
    return short_digest(ids) % 2**53  # JavaScript's numbers hold no more.
