"""Wires the encoder, the cache and the method together."""

from collections.abc import Sequence
from pathlib import Path

from lector.scoring.choices import TopicChoices
from lector.scoring.matrix import Matrix
from lector.scoring.progress import Progress, silent
from lector.scoring.slides import Deck
from lector.scoring.topics.model import compute_matrix
from lector.scoring.topics.options import ModelOptions


def build_matrix(
    decks: Sequence[Deck],
    options: ModelOptions,
    *,
    choices: TopicChoices = TopicChoices(),
    language: str | None = None,
    fixed: Sequence[Sequence[str]] | None = None,
    cache_dir: Path | None = None,
    progress: Progress = silent,
) -> Matrix:
    """The matrix of these decks. Raises LectorError if the method needs a model that cannot be loaded."""
    return compute_matrix(decks, options, choices=choices, language=language, fixed=fixed, progress=progress)
