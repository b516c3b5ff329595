"""Edits the teacher's topic choices, and restates a course under them on request."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, delete, select

from lector.connector.pipeline.refresh.model_process import ModelConfig
from lector.connector.pipeline.refresh.scans import save_teacher_choices
from lector.connector.pipeline.refresh.update import joined
from lector.connector.pipeline.restate import restate
from lector.connector.store.database import Store, now_us, upsert
from lector.connector.store.schema.courses import courses, recounts, versions
from lector.scoring.topic_choices import TopicChoices
from lector.scoring.topics.normalize import topic_key

LONGEST_PHRASE, _MOST_PHRASES = 200, 1000

TopicEdit = Literal["pin", "hide", "merge", "undo", "split"]


class InvalidChoice(Exception):
    """An edit cannot be made. The argument is the key of the message that says why."""


@dataclass(frozen=True, slots=True)
class Choices:
    """A course's choices: `own` come from its settings. `applied` means the newest matrix follows both."""

    own: TopicChoices
    teachers: TopicChoices
    applied: bool
    restating: bool


def stored_choices(db: Connection, course: int) -> Choices:
    newest = (versions.c.course == courses.c.id) & (versions.c.number == courses.c.version)
    query = select(courses.c.choices, courses.c.teacher_choices, versions.c.recipe).join(versions, newest)
    row = db.execute(query.where(courses.c.id == course)).one()
    own, teachers = (TopicChoices.model_validate(one or {}) for one in (row.choices, row.teacher_choices))
    restating = db.scalar(select(recounts.c.course).filter_by(course=course)) is not None
    return Choices(own, teachers, ModelConfig.choices_in(row.recipe) == joined(own, teachers), restating)


def edit_choices(
    store: Store, course: int, action: TopicEdit, typed: Sequence[str], *, restate_past: bool
) -> None:
    """Apply one edit to the teacher's choices, and ask for a restate if wanted. Raises InvalidChoice."""
    phrases = list({topic_key(one): " ".join(one.replace("\0", "").split()) for one in typed}.values())
    with store.write(exclusive=True) as db:
        save_teacher_choices(db, course, _changed(stored_choices(db, course).teachers, action, phrases))
        if restate_past:
            upsert(db, recounts, course=course, asked_us=now_us(db))


def restate_requested(store: Store) -> None:
    """Restate each course whose teacher asked for it, once their choices are in the matrix."""
    with store.read() as db:
        due = [row for row in db.execute(select(recounts)).all() if stored_choices(db, row.course).applied]
    for row in due:
        restate(store, row.course)
        with store.write() as db:
            db.execute(delete(recounts).filter_by(course=row.course, asked_us=row.asked_us))


def _changed(before: TopicChoices, action: TopicEdit, phrases: list[str]) -> TopicChoices:
    if not phrases or not all(map(topic_key, phrases)):
        raise InvalidChoice("no_phrase")
    if action == "undo":
        return _without(before, phrases)
    if action == "split":
        return before.model_copy(update={"merge": tuple(g for g in before.merge if list(g) != phrases)})
    if max(map(len, phrases)) > LONGEST_PHRASE:
        raise InvalidChoice("too_long")
    if action == "merge":
        if len(phrases) < 2:
            raise InvalidChoice("merge_two")
        after = before.model_copy(update={"merge": tuple(dict.fromkeys((*before.merge, tuple(phrases))))})
    else:
        rest = _without(before, phrases)
        after = rest.model_copy(update={action: (*getattr(rest, action), *phrases)})
    if len(after.pin) + len(after.hide) + sum(map(len, after.merge)) > _MOST_PHRASES:
        raise InvalidChoice("too_many")
    return after


def _without(choices: TopicChoices, phrases: list[str]) -> TopicChoices:
    """Return the choices with these phrases neither pinned nor hidden."""
    keys = set(map(topic_key, phrases))
    pin, hide = (tuple(p for p in some if topic_key(p) not in keys) for some in (choices.pin, choices.hide))
    return choices.model_copy(update={"pin": pin, "hide": hide})
