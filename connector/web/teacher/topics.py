"""The page on which a teacher pins, hides and merges topics."""

from typing import Annotated, Literal

from fastapi import Form, Response
from fastapi.responses import RedirectResponse

from lector.connector.access.decks import open_decks
from lector.connector.analytics.topic_slides import placed_topics
from lector.connector.pipeline.topic_choices import save_choices, stored_choices
from lector.connector.web.current_user import CurrentUser, TheFormUser, TheUser
from lector.scoring.topic_choices import TopicChoices
from lector.scoring.topics.normalize import topic_key

_LONGEST_PHRASE, _MOST_PHRASES = 200, 1000

Action = Literal["pin", "hide", "merge", "undo", "split"]


class _Unfit(Exception):
    """Its argument names the words that say why."""


def topics(visitor: TheUser) -> Response:
    return _page(visitor)


def change_topics(
    visitor: TheFormUser,
    action: Annotated[Action, Form()],
    phrase: Annotated[tuple[str, ...], Form()] = (),
    recount: Annotated[bool, Form()] = False,
) -> Response:
    phrases = list({topic_key(one): " ".join(one.replace("\0", "").split()) for one in phrase}.values())
    try:
        with visitor.portal.store.write(exclusive=True) as db:
            before = stored_choices(db, visitor.course.number).teachers
            save_choices(db, visitor.course.number, _changed(before, action, phrases), recount=recount)
    except _Unfit as unfit:
        return _page(visitor, str(unfit))
    return RedirectResponse(f"{visitor.session.home}topics", 303)


def _page(visitor: CurrentUser, problem: str = "") -> Response:
    with visitor.portal.store.read() as db:
        choices = stored_choices(db, visitor.course.number)
        placed = placed_topics(db, visitor.course, open_decks(db, visitor))
    pinned = {topic_key(phrase) for phrase in (*choices.own.pin, *choices.teachers.pin)}
    return visitor.page(
        "topics.html",
        400 if problem else 200,
        problem=problem,
        choices=choices,
        topics=[topic for topic in placed if topic.places or topic_key(topic.phrase) in pinned],
        pinned={topic.number for topic in placed if topic_key(topic.phrase) in pinned},
        longest=_LONGEST_PHRASE,
    )


def _changed(before: TopicChoices, action: Action, phrases: list[str]) -> TopicChoices:
    if not phrases or not all(map(topic_key, phrases)):
        raise _Unfit("no_phrase")
    if action == "undo":
        return _without(before, phrases)
    if action == "split":
        return before.model_copy(update={"merge": tuple(g for g in before.merge if list(g) != phrases)})
    if max(map(len, phrases)) > _LONGEST_PHRASE:
        raise _Unfit("too_long")
    if action == "merge":
        if len(phrases) < 2:
            raise _Unfit("merge_two")
        after = before.model_copy(update={"merge": tuple(dict.fromkeys((*before.merge, tuple(phrases))))})
    else:
        rest = _without(before, phrases)
        after = rest.model_copy(update={action: (*getattr(rest, action), *phrases)})
    if len(after.pin) + len(after.hide) + sum(map(len, after.merge)) > _MOST_PHRASES:
        raise _Unfit("too_many")
    return after


def _without(choices: TopicChoices, phrases: list[str]) -> TopicChoices:
    """These phrases are neither pinned nor hidden."""
    keys = set(map(topic_key, phrases))
    pin, hide = (tuple(p for p in some if topic_key(p) not in keys) for some in (choices.pin, choices.hide))
    return TopicChoices(pin=pin, hide=hide, merge=choices.merge)
