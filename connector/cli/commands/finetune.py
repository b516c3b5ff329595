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
    from lector.connector.cli.output import progress_bars, say, write_rows
    from lector.connector.config.loader import load_settings
    from lector.connector.offline.course_folder import read_folder

    model = load_settings(config).model
    texts = [
        f"{slide.title}\n{slide.body}" for deck in read_folder(folder, config)[1] for slide in deck.slides
    ]
    with progress_bars() as progress:
        losses = finetuning.finetune(
            texts, model, out, finetuning.Training(epochs, learning_rate, seed), progress
        )
    write_rows(("epoch", "loss"), enumerate(losses, 1))
    say(f"Wrote the model. To use it, set model.name or LECTOR_MODEL__NAME to {out.resolve()}")
