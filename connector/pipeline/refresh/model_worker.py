"""The child process in which `ModelProcess` builds matrices and matches quiz questions."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lector.adapters.child_process import serve
from lector.connector.pipeline.refresh.model_process import ModelConfig
from lector.scoring.errors import LectorError
from lector.scoring.matrix import Matrix
from lector.scoring.progress import Progress
from lector.scoring.quizzes.match import Match
from lector.scoring.slides import Deck, Slide


def _build(progress: Progress, decks: Sequence[Deck], config: ModelConfig, cache_dir: Path) -> Matrix:
    # This import is slow, so it waits until the process is tied to its parent.
    from lector.connector.pipeline.refresh.build_matrix import build_matrix

    with _explained():
        return build_matrix(
            decks,
            config.options,
            choices=config.choices,
            language=config.language,
            cache_dir=cache_dir,
            progress=progress,
        )


def _match(
    progress: Progress,
    decks: Sequence[Deck],
    matrix: Matrix,
    questions: Sequence[Slide],
    config: ModelConfig,
    cache_dir: Path,
) -> list[Match | None]:
    from lector.connector.pipeline.refresh.build_matrix import open_encoder
    from lector.scoring.quizzes.matching import match_questions

    encoder = open_encoder(config.options, cache_dir, progress)
    used = encoder if config.options.needs_encoder else None
    with _explained():
        return match_questions(decks, matrix, questions, used, language=config.language, cache=encoder.cache)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except LectorError:
        raise
    except Exception as error:  # One course's failure must not keep the others from their matrices.
        raise LectorError(f"the model failed: {type(error).__name__}: {error}") from error


if __name__ == "__main__":
    os.nice(10)  # The consumer comes first.
    serve({"build": _build, "match": _match})
