"""Cuts each deck of a course into named units."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, count, pairwise

from lector.scoring.arrays import Floats
from lector.scoring.matrix import Matrix, Unit
from lector.scoring.slides import Deck, Section
from lector.scoring.topic_choices import TopicChoices, UnitChoice
from lector.scoring.units.agendas import agenda_items
from lector.scoring.units.choices import with_choices
from lector.scoring.units.cuts import FITTED, subject_starts
from lector.scoring.units.frames import Frames, frames_of
from lector.scoring.units.marks import authors_starts, opening_slides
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


def unit_starts(
    sections: Sequence[Section],
    frames: Frames,
    vectors: Floats | None,
    coefficients: Mapping[str, float] = FITTED,
) -> dict[int, str]:
    """Return the first pages of the author's sections, or else of the deck's subjects, with any names."""
    if marked := authors_starts(sections, frames):
        return marked
    # A stray divider is no table of contents, but a unit starts there.
    stray = {page: name for page, name in opening_slides(sections, frames).items() if frames.at(page) > 1}
    cuts = subject_starts(frames, vectors, coefficients)
    apart = [cut for cut in cuts if all(abs(frames.at(cut) - frames.at(page)) > 1 for page in stray)]
    return dict(sorted((dict.fromkeys(apart, "") | stray).items()))


def _units(
    deck: Deck, vectors: Floats | None, matrix: Matrix, place: int, choices: Sequence[UnitChoice]
) -> tuple[Unit, ...]:
    frames = frames_of(deck.slides)
    agenda = agenda_items(frames)
    starts = with_choices(unit_starts(deck.sections, frames, vectors), deck.slides, choices)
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
    """Number a name that is taken, since an export tells a deck's units apart by name astray."""
    return next(one for n in count(1) if (one := f"{name} ({n})" if n > 1 else name) not in earlier)
