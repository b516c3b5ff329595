"""Measures other encoders, and fine-tuning, on the shared courses. Arguments: hub names, or `finetuned`."""

import sys
import tempfile
from pathlib import Path

from lector.adapters.encoder.finetuning import Training, finetune
from lector.connector.offline.evaluation import mean_figures
from lector.connector.pipeline.refresh.build_matrix import build_matrix, open_encoder
from lector.scoring.topics.options import ModelOptions
from tests.benchmarks.topics_fit import Remembering
from tests.benchmarks.topics_quality import COURSE_F15, SLIDE_F3, Bench

CHOICES = ("google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base", "finetuned")


def with_encoder(name):
    """Score each course under coefficients that were fitted, with this encoder, to the others."""
    bench = Bench()
    bench.encoder = Remembering(open_encoder(ModelOptions(name=name), bench.settings.cache_dir))
    return {"lector": bench.row(bench.left_out(bench.examples))}


def finetuned():
    """Score each course after `lector finetune` of the default encoder, with shipped coefficients."""
    figures = {"lector": [], "paper": []}
    for course in Bench().courses:
        with tempfile.TemporaryDirectory() as folder:
            texts = [f"{slide.title}\n{slide.body}" for deck in course.decks for slide in deck.slides]
            finetune(texts, ModelOptions(), model := Path(folder, "model"), Training(3, 5e-5, 1))
            for method, rows in figures.items():
                rows.append(
                    course.figures(build_matrix(course.decks, ModelOptions(name=str(model), method=method)))
                )
    return {method: mean_figures(rows) for method, rows in figures.items()}


if __name__ == "__main__":
    for choice in sys.argv[1:] or CHOICES:
        for method, row in (finetuned() if choice == "finetuned" else with_encoder(choice)).items():
            print(
                f"{choice}, {method}: course F@15 {row[COURSE_F15]:.1f}, slide F@3 {row[SLIDE_F3]:.1f}",
                flush=True,
            )
