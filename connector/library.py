"""The public Python surface. Every other module may change from one release to the next."""

import warnings
from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path

import pandas as pd

from lector.adapters.bookroll.dataframe import slide_times
from lector.connector.config.loader import load_settings
from lector.connector.offline.course_folder import CourseFolders
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.reading.matching import deck_names, material_name
from lector.scoring.reading.rule import Rule

__all__ = ["LectorError", "Rule", "UsageError", "matrix", "slide_times", "topic_times"]


def matrix(
    folder: str | PathLike[str],
    *,
    method: str | None = None,
    topics: Sequence[Sequence[str] | str] | None = None,
) -> pd.DataFrame:
    """The table of `lector matrix`, under the same settings. `topics` fixes them, each by its spellings."""
    fixed = None if topics is None else [[one] if isinstance(one, str) else one for one in topics]
    folders = CourseFolders(load_settings().with_method(method), warn=partial(warnings.warn, stacklevel=3))
    course, decks = folders.read(Path(folder))
    found = folders.matrix(course, decks, fixed)
    return pd.DataFrame(found.rows(decks), columns=["material", "page", "topic", "weight"])


def topic_times(times: pd.DataFrame, weights: pd.DataFrame) -> pd.DataFrame:
    """Shares out `slide_times` by a `matrix`. An empty topic is unassigned time, so no second is lost.

    Materials match decks by name, as in the service. Raises UsageError for a name that fits several.
    """
    decks = [(name, deck) for deck in weights["material"].unique() for name in deck_names(str(deck))]
    matched = {}
    for material in times["material"].unique():
        found = [deck for name, deck in decks if name == material_name(str(material))]
        if len(found) > 1:
            raise UsageError(f"{material} fits several decks: {', '.join(found)}")
        matched[material] = found[0] if found else ""
    shared = times.assign(material=times["material"].map(matched).astype(str))
    shared = shared.merge(weights, how="left", on=["material", "page"])
    shared = shared.assign(
        topic=shared["topic"].fillna(""), seconds=shared["seconds"] * shared["weight"].fillna(1)
    )
    return shared.groupby(["learner", "topic"], as_index=False)[["seconds"]].sum()
