"""Measures the signs that a run of frames is one unit: a change of subject at its start, and none inside."""

import numpy as np

from lector.scoring.arrays import Bools, Floats, standardised
from lector.scoring.topics.encoding import unit
from lector.scoring.units.agendas import agenda_items
from lector.scoring.units.frames import Frames
from lector.scoring.units.titles import label_of, summarised

MOST_FRAMES = 36
"""The length of the longest run."""
_SHORT_DECK_FRAMES = 24
_WINDOW = 2
_TITLE_WINDOW = 3


def run_signals(frames: Frames, vectors: Floats | None) -> dict[str, Floats]:
    """Return each signal by `[first frame, length - 1]`. `vectors` has the encoder's row for each page.

    Without an encoder, the words stand for the meaning too.
    """
    words = (frames.texts @ frames.texts.T).toarray()
    meaning = words if vectors is None else _meaning(frames, vectors)
    roles = [label_of(slide.heading)[0] for slide in frames.slides]
    opening = np.array([role in ("agenda", "opening") for role in roles])
    ending = np.array([frames.is_end_matter(frame) for frame in range(len(frames))])
    ended = _after(np.logical_or.accumulate(ending))
    summary = np.array([bool(summarised(slide.heading)) for slide in frames.slides])
    summary |= [role in ("closing", "references") for role in roles]
    at_start = {
        "words change": _change(words),
        "meaning changes": _change(meaning),
        "title goes on": _titles_across(frames),
        "on the agenda": _first_on_agenda(frames),
        "end matter starts": ending & ~ended,
        "inside end matter": ended,
        "after a summary": _after(summary) & ~summary & ~ended,
        "after the opening": _after(opening) & ~opening,
        "long deck": np.full(len(frames), np.log(max(len(frames) / _SHORT_DECK_FRAMES, 1))),
        "cut": np.ones(len(frames)),
    }
    first, length = np.ogrid[: len(frames), 1 : min(len(frames), MOST_FRAMES) + 1]
    signals = {
        **{name: values[first] * (first > 0) for name, values in at_start.items()},
        "cohesion": _cohesion(words)[first, np.minimum(first + length, len(frames))],
        "length": np.log(length) ** 2,
        "one frame": (length == 1) & ~ending[first],
    }
    return {name: values + np.zeros((first.size, length.size)) for name, values in signals.items()}


def _meaning(frames: Frames, vectors: Floats) -> Floats:
    """Return the cosines between frames, without what the whole deck has in common."""
    rows = unit(np.add.reduceat(vectors.astype(float), np.array(frames.pages) - 1))
    rows = unit((rows - rows.mean(axis=0)).round(6))
    return np.asarray(rows @ rows.T)


def _change(alike: Floats) -> Floats:
    """Measure how unlike the frames just before each frame are to those from it on (Hearst 1997)."""
    cosines = []
    for at in range(1, len(alike)):
        before, after = slice(max(at - _WINDOW, 0), at), slice(at, at + _WINDOW)
        lengths = np.sqrt(max(alike[before, before].sum() * alike[after, after].sum(), 1e-9))
        cosines.append(alike[before, after].sum() / lengths)
    return np.concatenate([[0], -standardised(np.round(cosines, 6))])


def _cohesion(alike: Floats) -> Floats:
    """Measure, by `[first, end]`, how far a run's summed vectors lie from those of as many average frames."""
    lengths = np.sqrt(np.maximum(alike.diagonal(), 1e-9))
    cosines = alike / np.outer(lengths, lengths)
    cosines += cosines.mean() - cosines.mean(axis=0) - cosines.mean(axis=1)[:, None]
    sums = np.pad(cosines.cumsum(axis=0).cumsum(axis=1), (1, 0))
    return np.asarray(np.sqrt(np.maximum(np.add.outer(sums.diagonal(), sums.diagonal()) - 2 * sums, 0)))


def _titles_across(frames: Frames) -> Floats:
    """Return the greatest likeness between a title just before each frame and one from it on."""
    alike = (frames.titles @ frames.titles.T).toarray()
    windows = (alike[max(at - _TITLE_WINDOW, 0) : at, at : at + _TITLE_WINDOW] for at in range(len(alike)))
    return np.array([window.max(initial=0) for window in windows])


def _first_on_agenda(frames: Frames) -> Floats:
    """Mark the first title after the cover that matches each agenda item, by how well it does."""
    found = np.zeros(len(frames))
    for row in (frames.vectors(agenda_items(frames)) @ frames.titles.T).toarray()[:, 1:]:
        first = int((row >= 0.7 * row.max()).argmax())
        found[first + 1] = max(found[first + 1], row[first])
    return found


def _after(flags: Bools) -> Bools:
    return np.concatenate([[False], flags[:-1]])
