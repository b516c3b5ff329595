"""What the commands about topics share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from lector.scoring.errors import UsageError

if TYPE_CHECKING:
    from lector.scoring.matrix import Matrix
    from lector.scoring.slides import Deck
    from lector.scoring.topics.options import ModelOptions

FixedTopics = Annotated[
    Path | None,
    typer.Option(
        "--topics", exists=True, dir_okay=False, help="The only topics: one a line, spellings split by ' | '."
    ),
]


def with_method(options: "ModelOptions", method: str | None, also: Sequence[str] = ()) -> "ModelOptions":
    """The settings under `--method`. `also` lists further names that the command takes."""
    from lector.scoring.topics.options import MethodName

    if method is None:
        return options
    if method not in get_args(MethodName):
        raise UsageError(f"--method: {method!r} is not one of {', '.join([*get_args(MethodName), *also])}.")
    return options.model_copy(update={"method": method})


def folder_matrix(
    folder: Path, config: Path | None, method: str | None, fixed: Sequence[Sequence[str]] | None = None
) -> tuple[list["Deck"], "Matrix"]:
    from lector.connector.config.loader import load_settings
    from lector.connector.offline.course_folder import matrix_of, read_folder

    settings = load_settings(config)
    settings = settings.model_copy(update={"model": with_method(settings.model, method)})
    course, decks = read_folder(folder, config)
    return decks, matrix_of(course, decks, settings, fixed)
