"""Runs the model in a child process, so that the service never imports torch and outlives a crash."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from json import JSONDecoder
from pathlib import Path
from typing import TypeVar

from lector.adapters.child_process import ChildDied, ChildProcess
from lector.scoring.errors import LectorError
from lector.scoring.matrix import Matrix
from lector.scoring.progress import Progress, silent
from lector.scoring.quizzes.match import Match
from lector.scoring.slides import Deck, Slide
from lector.scoring.topic_choices import TopicChoices
from lector.scoring.topics.options import ModelOptions

_Reply = TypeVar("_Reply")


@dataclass(frozen=True, slots=True)
class ModelConfig:
    """All that a matrix depends on, besides the slides."""

    options: ModelOptions
    choices: TopicChoices
    language: str | None

    def text(self) -> str:
        """Return the stored form. It leaves out the device and precision, in which workers may differ."""
        options = self.options.model_dump_json(exclude={"device", "precision"}, exclude_defaults=True)
        return f"{options} {self.choices.model_dump_json()} {self.language}"

    @staticmethod
    def choices_in(text: str) -> TopicChoices:
        _, end = JSONDecoder().raw_decode(text)
        return TopicChoices.model_validate(JSONDecoder().raw_decode(text, end + 1)[0])


Model = Callable[[Sequence[Deck], ModelConfig], Matrix]


class ModelProcess:
    """A Model that runs in a child process, which starts at the first call and serves until `stop`."""

    def __init__(self, cache_dir: Path, progress: Progress = silent) -> None:
        self._cache_dir = cache_dir
        self._progress = progress
        self._child = ChildProcess("lector.connector.pipeline.refresh.model_worker")

    def __call__(self, decks: Sequence[Deck], config: ModelConfig) -> Matrix:
        return self._call("build", Matrix, decks, config)

    def match(
        self, decks: Sequence[Deck], matrix: Matrix, questions: Sequence[Slide], config: ModelConfig
    ) -> list[Match | None]:
        return self._call("match", list[Match | None], decks, matrix, questions, config)

    def interrupt(self) -> None:
        """Make the current call fail at once. Any thread may do this."""
        self._child.kill()

    def stop(self) -> None:
        """End the child, which frees the model's memory."""
        self._child.stop()

    def _call(self, job: str, reply: type[_Reply], *args: object) -> _Reply:
        try:
            return self._child.call(job, *args, self._cache_dir, reply=reply, progress=self._progress)
        except ChildDied:
            raise LectorError("the model's process was stopped, perhaps for lack of memory") from None
