"""`lector finetune`: adapt the encoder to a course."""

from pathlib import Path
from typing import Annotated

import typer

from lector.connector.cli import options

app = typer.Typer()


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
