"""Suggests the lines of settings that would match a material to a deck."""

import json
from collections.abc import Mapping
from difflib import get_close_matches

from lector.connector.admin.doctor.materials import Materials
from lector.scoring.reading.events import Event, Material
from lector.scoring.reading.matching import DeckIndex, material_name


def suggested_settings(
    material: Material, events: list[Event], materials: Materials, index: DeckIndex
) -> tuple[str, ...]:
    """Suggest settings for the first candidate deck. Capitals mark what cannot be guessed."""
    by_id, by_name = index.candidates(material)
    in_course = [deck for deck in materials.decks if material.course in deck.course.ids]
    if not (candidates := by_id or by_name):
        pool = in_course or materials.decks
        close = get_close_matches(material_name(material.id), [deck.name for deck in pool], n=1)
        deck = next((deck for deck in pool if deck.name in close), None)
        courses = {one.course.ids[0] for one in ([deck] if deck else pool)}
        named = courses.pop() if len(courses) == 1 else "THE COURSE'S ID"
        return _table(named, "decks", deck.name if deck else "THE DECK'S FILE NAME"), _ids(material.id)
    course = candidates[0].course
    if material.course and not any(material.course in deck.course.ids for deck in candidates):
        return _table(course.ids[0]), _ids(material.course)
    days = [course.calendar.day_of(event.time_us) for event in events]
    if not all(course.calendar.runs_at(event.time_us) for event in events) and len(candidates) == 1:
        first, last = course.calendar.first_day, course.calendar.last_day
        span: Mapping[str, object] = {
            "first_day": first and min(first, *days),
            "last_day": last and max(last, *days),
        }
        return _table(course.ids[0]), *(f"{key} = {day}" for key, day in span.items() if day)
    if len(candidates) > 1 and not by_id:
        return _table(course.ids[0], "decks", candidates[0].name), _ids(material.id)
    return ()


def _table(course: str, *deck: str) -> str:
    keys = [_quoted(course), *deck[:1], *map(_quoted, deck[1:])]
    return f"[materials.overrides.{'.'.join(keys)}]"


def _ids(name: str) -> str:
    return f"ids = [{_quoted(name)}]"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
