"""Serves the editor of a course's outline: its units and its topics."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Query, Response
from fastapi.responses import RedirectResponse

from lector.connector.access.decks import open_decks
from lector.connector.analytics.edited_outline import EditedOutline, contains
from lector.connector.pipeline.outline_edits import TopicEdit, edit_topics, edit_unit, undo_changes
from lector.connector.pipeline.topic_choices import Choices, request_restate, stored_choices
from lector.connector.web.current_user import CurrentUser, TheFormUser, TheUser, require_editor
from lector.connector.web.rendering import PageSlice
from lector.scoring.choice_edits import LONGEST_NAME, Change, InvalidChoice, changes_of, typed_name
from lector.scoring.matrix import Unit
from lector.scoring.topics.normalize import topic_key
from lector.scoring.units.choices import choice_for

_ROWS, _MOST_CONFIRMED = 10, 50

router = APIRouter(prefix="/teacher/{course:int}")


@dataclass(frozen=True)
class View:
    """What the editor shows: a search, the unit that holds a deck's page, one topic, or else everything."""

    q: Annotated[str, Query(max_length=LONGEST_NAME)] = ""
    deck: int = 0
    page: int = 1
    topic: Annotated[str, Query(max_length=10 * LONGEST_NAME)] = ""
    rows: int = 1
    units: int = 1
    changes: int = 0

    def query(self) -> list[tuple[str, object]]:
        return [(name, value) for name, value in vars(self).items() if value != getattr(View, name)]


@dataclass(frozen=True)
class Edit:
    """A submitted form. `seen` tells the deck's revision and the pages that the teacher had before them."""

    action: Annotated[TopicEdit | Literal["name_unit", "split_unit", "join_units", "revert"], Form()]
    phrase: Annotated[tuple[str, ...], Form()] = ()
    recount: Annotated[bool, Form()] = False
    change: Annotated[tuple[str, ...], Form()] = ()
    name: Annotated[str, Form()] = ""
    at: Annotated[int, Form()] = 0
    seen: Annotated[str, Form()] = ""


@router.get("/topics")
def topics(
    user: TheUser,
    view: Annotated[View, Depends()],
    done: Annotated[tuple[str, ...], Query()] = (),
    note: Literal["", "undone", "spelling"] = "",
) -> Response:
    return _page(user, view, done=done, note=note)


@router.post("/topics", dependencies=[Depends(require_editor)])
def change_outline(
    user: TheFormUser, view: Annotated[View, Depends()], edit: Annotated[Edit, Depends()]
) -> Response:
    store, course = user.store, user.course.number
    made: list[Change] = []
    try:
        match edit.action:
            case "revert":
                undo_changes(store, course, edit.change)
            case "name_unit" | "split_unit" | "join_units":
                made = [_change_unit(user, view, edit)]
            case _:
                made = edit_topics(store, course, edit.action, edit.phrase)
    except InvalidChoice as problem:
        return _page(user, view, problem=problem)
    if edit.recount:
        request_restate(store, course)
    outcome = [("done", change.id) for change in made[:_MOST_CONFIRMED]] or [("note", "undone")]
    if edit.action == "pin" and any(one.phrases[0] not in map(typed_name, edit.phrase) for one in made):
        outcome.append(("note", "spelling"))
    if edit.action == "hide":
        view = replace(view, topic="")
    elif edit.action == "revert":
        view = replace(view, changes=view.changes or 1)
    return RedirectResponse(f"{user.session.home}topics?{urlencode([*view.query(), *outcome])}", 303)


def _change_unit(user: CurrentUser, view: View, edit: Edit) -> Change:
    """Rename the unit in view, start another at its page `at`, or join it to the neighbour with that page."""
    deck = _outline(user)[1].decks.get(view.deck)
    unit, other = (deck.unit_at(page) if deck else None for page in (view.page, edit.at or view.page))
    if not (deck and unit and other and edit.seen == deck.state):
        raise InvalidChoice("changed")
    name = typed_name(edit.name)
    if edit.action == "join_units":
        first, last = min(unit.first_page, other.first_page), max(unit.last_page, other.last_page)
        choice = choice_for(Unit(first, last, unit.name[:LONGEST_NAME]), deck.slides)
    else:
        if edit.action == "name_unit" and not name:
            raise InvalidChoice("no_name")
        first = edit.at if edit.action == "split_unit" and edit.at else unit.first_page
        choice = choice_for(Unit(first, first, name), deck.slides).model_copy(update={"through": None})
    return edit_unit(user.store, user.course.number, deck.deck.key, choice)


def _outline(user: CurrentUser) -> tuple[Choices, EditedOutline]:
    with user.store.read() as db:
        choices = stored_choices(db, user.course.number)
        return choices, EditedOutline(db, user.course, open_decks(db, user), choices.in_force, choices.wanted)


def _page(
    user: CurrentUser,
    view: View,
    *,
    done: tuple[str, ...] = (),
    note: str = "",
    problem: InvalidChoice | None = None,
) -> Response:
    choices, outline = _outline(user)
    words, deck = view.q.strip(), outline.decks.get(view.deck)
    unit = deck.unit_at(view.page) if deck else None
    listed = outline.topics_of(deck.deck, unit) if deck and unit else outline.topics
    found = [(one, unit) for one in outline.decks.values() for unit in one.matching(words)] if words else []
    mine, own = (
        [one for one in changes_of(some) if not words or any(contains(name, words) for name in one.names)]
        for some in (choices.teachers, choices.own)
    )
    return user.page(
        "topics.html",
        400 if problem else 200,
        view=view,
        address=f"{user.session.home}topics?{urlencode(view.query())}",
        words=words,
        is_new=bool(topic_key(words)) and not outline.topic(words),
        outline=outline,
        deck=deck,
        unit=unit,
        topic=outline.topic(view.topic),
        found=PageSlice(found, view.units, _ROWS),
        topics=PageSlice([topic for topic in listed if topic.matches(words)], view.rows, _ROWS),
        changes=PageSlice(
            [*((one, True) for one in mine), *((one, False) for one in own)], view.changes, _ROWS
        ),
        done=[one for one in changes_of(choices.teachers) if one.id in done],
        choices=choices,
        note=note,
        problem=problem,
        longest=LONGEST_NAME,
    )
