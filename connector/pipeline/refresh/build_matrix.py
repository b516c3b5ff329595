"""Wires the encoder, the cache and the method together."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lector.adapters.encoder.cache import DiskCache
from lector.adapters.encoder.pretrained import PretrainedEncoder
from lector.scoring.matrix import Matrix
from lector.scoring.progress import Progress, silent
from lector.scoring.slides import Deck
from lector.scoring.topic_choices import TopicChoices
from lector.scoring.topics.cache import NoCache
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.pipeline import compute_matrix


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A course makes many small objects and no cycles. Searching them for garbage took a third of an edit."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


@_collector_paused()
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
    """Build the matrix of these decks. Raises LectorError if the model that it needs cannot be loaded."""
    encoder = open_encoder(options, cache_dir, progress)
    return compute_matrix(
        decks,
        options,
        encoder,
        choices=choices,
        language=language,
        fixed=fixed,
        cache=encoder.cache,
        progress=progress,
    )


def open_encoder(
    options: ModelOptions, cache_dir: Path | None, progress: Progress = silent
) -> PretrainedEncoder:
    """Return the encoder, with a cache in `cache_dir` if given. Nothing is loaded until it is needed."""
    return PretrainedEncoder(options, DiskCache(cache_dir) if cache_dir else NoCache(), progress)
