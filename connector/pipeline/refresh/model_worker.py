"""The process that `ModelProcess` starts."""

import os
import pickle
import sys
from contextlib import suppress

from lector.adapters.subprocess_worker import become_child
from lector.scoring.errors import LectorError


def serve() -> None:
    """Answer each request with reports of progress, then a matrix or an error."""
    replies = os.fdopen(become_child(), "wb")
    os.nice(10)  # The consumer comes first.

    def reply(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    from lector.connector.pipeline.refresh.build_matrix import build_matrix

    while True:
        decks, config, cache_dir = pickle.load(sys.stdin.buffer)
        try:
            reply(
                build_matrix(
                    decks,
                    config.options,
                    choices=config.choices,
                    language=config.language,
                    cache_dir=cache_dir,
                    progress=lambda *report: reply(report),
                )
            )
        except LectorError as error:
            reply(error)
        except Exception as error:  # One course's failure must not keep the others from their matrices.
            reply(LectorError(f"the model failed: {type(error).__name__}: {error}"))


if __name__ == "__main__":
    with suppress(EOFError):
        serve()
