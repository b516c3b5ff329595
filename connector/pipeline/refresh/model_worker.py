"""The child process in which `ModelProcess` builds matrices."""

import os
from collections.abc import Sequence
from pathlib import Path

from lector.adapters.child_process import serve
from lector.connector.pipeline.refresh.model_process import ModelConfig
from lector.scoring.errors import LectorError
from lector.scoring.matrix import Matrix
from lector.scoring.progress import Progress
from lector.scoring.slides import Deck


def _build(progress: Progress, decks: Sequence[Deck], config: ModelConfig, cache_dir: Path) -> Matrix:
    # This import is slow, so it waits until the process is tied to its parent.
    from lector.connector.pipeline.refresh.build_matrix import build_matrix

    try:
        return build_matrix(
            decks,
            config.options,
            choices=config.choices,
            language=config.language,
            cache_dir=cache_dir,
            progress=progress,
        )
    except LectorError:
        raise
    except Exception as error:  # One course's failure must not keep the others from their matrices.
        raise LectorError(f"the model failed: {type(error).__name__}: {error}") from error


if __name__ == "__main__":
    os.nice(10)  # The consumer comes first.
    serve({"build": _build})
