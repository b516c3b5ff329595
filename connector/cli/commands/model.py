"""`lector evaluate` and `finetune`: measure the topic methods, and adapt the encoder to a course."""

from pathlib import Path
from typing import Annotated

import typer

from lector.connector.cli import options
from lector.scoring.errors import UsageError

app = typer.Typer()


@app.command(rich_help_panel=options.TOPICS)
def evaluate(
    folders: Annotated[
        list[Path],
        typer.Argument(
            metavar="DIR...", exists=True, file_okay=False, help="Courses, or folders of courses."
        ),
    ],
    methods: Annotated[
        list[str] | None,
        typer.Option("--method", help="A method, importance or similarity; repeat it. By default all."),
    ] = None,
    keywords: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="By default DIR/keywords.txt.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="By default DIR/slide-topics.csv.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    config: options.Config = None,
) -> None:
    """Score methods against a course's keywords and labelled slides, in percent."""
    from lector.connector.cli.output import write_rows
    from lector.connector.cli.wiring import course_folders
    from lector.connector.offline import evaluation

    names = [name.strip() for given in methods or evaluation.METHODS for name in given.split(",")]
    found = [course for folder in folders for course in evaluation.courses_in(folder)]
    if len(found) > 1 and (keywords or labels):
        raise UsageError(
            "--keywords and --labels describe one course. Give one DIR, or put the files in each."
        )
    with course_folders(config) as site:
        variants = {name: evaluation.variant(site.settings, name) for name in names}
        courses = [evaluation.read_labelled(site, folder, keywords, labels, encoding) for folder in found]
        rows = list(evaluation.compare(courses, variants, site.settings.cache_dir, site.progress))
    write_rows(evaluation.COLUMNS, rows)


@app.command(rich_help_panel=options.TOPICS)
def finetune(
    folder: options.Folder,
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the slides.")] = 3,
    learning_rate: Annotated[float, typer.Option(min=0, max=1, help="AdamW's highest rate.")] = 5e-5,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="The same seed gives the same model.")] = 1,
    config: options.Config = None,
) -> None:
    """Fine-tune the encoder on a course's slides, with the masked-language objective."""
    from lector.adapters.encoder import finetuning
    from lector.connector.cli.output import notify, write_rows
    from lector.connector.cli.wiring import course_folders

    training = finetuning.Training(epochs, learning_rate, seed)
    with course_folders(config) as folders:
        texts = [f"{slide.title}\n{slide.body}" for deck in folders.read(folder)[1] for slide in deck.slides]
        losses = finetuning.finetune(texts, folders.settings.model, out, training, folders.progress)
    write_rows(("epoch", "loss"), enumerate(losses, 1))
    notify(f"Wrote the model. To use it, set model.name or LECTOR_MODEL__NAME to {out.resolve()}")
