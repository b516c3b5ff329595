"""Cuts each deck of a course into named units."""

from collections.abc import Collection, Sequence
from itertools import accumulate, count, pairwise

from lector.scoring.arrays import Floats
from lector.scoring.matrix import Matrix, Unit
from lector.scoring.slides import Deck
from lector.scoring.topic_choices import TopicChoices, UnitChoice
from lector.scoring.units.agendas import agenda_items
from lector.scoring.units.choices import with_choices
from lector.scoring.units.cuts import subject_starts
from lector.scoring.units.frames import frames_of
from lector.scoring.units.marks import authors_starts
from lector.scoring.units.names import name_run


def find_units(
    decks: Sequence[Deck], matrix: Matrix, vectors: Floats | None, choices: TopicChoices
) -> tuple[tuple[Unit, ...], ...]:
    """Return each deck's units, which hold each of its pages exactly once and differ in name.

    `vectors` has the encoder's row for each slide of the course, if the method makes them.
    """
    bounds = pairwise(accumulate((len(deck.slides) for deck in decks), initial=0))
    rows = (None if vectors is None else vectors[first:end] for first, end in bounds)
    return tuple(
        _units(deck, own, matrix, place, choices.units.get(deck.name, ())) if deck.slides else ()
        for place, (deck, own) in enumerate(zip(decks, rows, strict=True))
    )


def _units(
    deck: Deck, vectors: Floats | None, matrix: Matrix, place: int, choices: Sequence[UnitChoice]
) -> tuple[Unit, ...]:
    frames = frames_of(deck.slides)
    agenda = agenda_items(frames)
    found = authors_starts(deck.sections, frames) or dict.fromkeys(
        subject_starts(frames, agenda, vectors), ""
    )
    starts = with_choices(found, deck.slides, choices)
    units: list[Unit] = []
    for first, end in pairwise([*starts, len(deck.slides) + 1]):
        name, earlier = starts[first], [unit.name for unit in units]
        if not name:
            run = range(frames.at(first), frames.at(end - 1) + 1)
            topics = [matrix.topics[t].phrase for t, _ in matrix.topics_of(place, Unit(first, end - 1, ""))]
            name = name_run(frames, run, agenda, topics, [*earlier, *starts.values()])
        units.append(Unit(first, end - 1, _distinct(name or f"p. {first}-{end - 1}", earlier)))
    return tuple(units)


def _distinct(name: str, earlier: Collection[str]) -> str:
    """Number a name that is taken, since an export tells a deck's units apart by name alone."""
    return next(one for n in count(1) if (one := f"{name} ({n})" if n > 1 else name) not in earlier)
