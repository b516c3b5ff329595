"""The model, in a child process: the service never imports torch, and outlives whatever the model does."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lector.scoring.errors import LectorError
from lector.scoring.matrix import Matrix
from lector.scoring.progress import Progress, silent
from lector.scoring.slides import Deck
from lector.scoring.topic_choices import TopicChoices
from lector.scoring.topics.options import ModelOptions

_COMMAND = (sys.executable, "-P", "-m", "lector.connector.pipeline.refresh.model_worker")


@dataclass(frozen=True, slots=True)
class ModelConfig:
    """All that a matrix depends on, besides the slides."""

    options: ModelOptions
    choices: TopicChoices
    language: str | None

    def text(self) -> str:
        """Leaves out where and how exactly the encoder computes, in which workers may differ."""
        options = self.options.model_dump_json(exclude={"device", "precision"}, exclude_defaults=True)
        return f"{options} {self.choices.model_dump_json()} {self.language}"


Model = Callable[[Sequence[Deck], ModelConfig], Matrix]


class ModelProcess:
    """A Model. The child starts at the first call and serves until `rest`; `interrupt` is for any thread."""

    def __init__(self, cache_dir: Path, progress: Progress = silent) -> None:
        self._cache_dir = cache_dir
        self._progress = progress
        self._child: subprocess.Popen[bytes] | None = None

    def __call__(self, decks: Sequence[Deck], config: ModelConfig) -> Matrix:
        child = self._child = self._child or subprocess.Popen(
            _COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert child.stdin and child.stdout
        try:
            pickle.dump((decks, config, self._cache_dir), child.stdin)
            child.stdin.flush()
            while isinstance(reply := pickle.load(child.stdout), tuple):
                self._progress(*reply)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            self.rest()
            raise LectorError("the model's process was stopped, perhaps for lack of memory") from None
        if isinstance(reply, LectorError):
            raise reply
        assert isinstance(reply, Matrix)
        return reply

    def interrupt(self) -> None:
        if child := self._child:
            child.kill()

    def rest(self) -> None:
        """Gives the model's memory back."""
        child, self._child = self._child, None
        if child:
            with suppress(BrokenPipeError), child:
                child.kill()
