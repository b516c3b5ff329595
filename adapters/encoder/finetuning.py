"""Trains an encoder further on a course's slides, with the masked-language objective (Devlin et al. 2019)."""

import random
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
import transformers

from lector.adapters.encoder.chunking import Window, batches, cut_windows, padded
from lector.adapters.encoder.download import locate
from lector.adapters.encoder.loading import explained, load_tokenizer, pick_device, window_of
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.progress import Progress, silent
from lector.scoring.topics.options import ModelOptions

_MASKED_SHARE = 0.15


@dataclass(frozen=True, slots=True)
class Training:
    epochs: int
    learning_rate: float
    seed: int


def finetune(
    texts: Sequence[str], options: ModelOptions, out: Path, training: Training, progress: Progress = silent
) -> list[float]:
    """Write a model folder at `out`, whole or not at all, and give each epoch's mean loss."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"{out} exists and is not an empty folder. Give another --out.")
    texts = [text for text in dict.fromkeys(texts) if text.strip()]
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".finetune-") as scratch:
        torch.manual_seed(training.seed)
        network, tokenizer = _load(options)
        windows = cut_windows(texts, tokenizer, window_of(network, tokenizer)) if texts else ()
        groups = list(batches(list(windows)))
        if not groups:
            raise LectorError("The slides hold no text to train on.")
        losses = _train(network, tokenizer, groups, training, progress)
        network.save_pretrained(Path(scratch, "model"))
        tokenizer.save_pretrained(Path(scratch, "model"))
        Path(scratch, "model").replace(out)
    return losses


def _load(options: ModelOptions) -> tuple[Any, Any]:
    """Load the network. A sentence encoder gets a new masked-language head over its own word embeddings."""
    location, device = locate(options.name), pick_device(options.device)
    with explained(location):
        tokenizer = load_tokenizer(location)
        network = transformers.AutoModelForMaskedLM.from_pretrained(location.folder, dtype=torch.float32)
    # A course shows too few of the vocabulary's words to move them, and they are most of the parameters.
    network.get_input_embeddings().requires_grad_(False)
    return network.to(device).train(), tokenizer


def _train(
    network: Any, tokenizer: Any, groups: list[list[Window]], training: Training, progress: Progress
) -> list[float]:
    steps, shuffler = training.epochs * len(groups), random.Random(training.seed)
    optimiser = torch.optim.AdamW(
        [p for p in network.parameters() if p.requires_grad], training.learning_rate
    )
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
    losses: list[float] = []
    for _ in range(training.epochs):
        for batch in shuffler.sample(groups, len(groups)):
            loss = _masked_loss(network, tokenizer, batch)
            if not loss.isfinite():
                raise LectorError("Training diverged. Try a smaller --learning-rate.")
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            losses.append(loss.item())
            progress("Fine-tuning", len(losses), steps)
    return [fmean(losses[start : start + len(groups)]) for start in range(0, steps, len(groups))]


def _masked_loss(network: Any, tokenizer: Any, batch: Sequence[Window]) -> torch.Tensor:
    ids, mask = map(torch.from_numpy, padded(batch, tokenizer))
    text = mask.bool() & (ids != tokenizer.cls_token_id) & (ids != tokenizer.sep_token_id)
    draws = torch.rand(ids.shape).masked_fill(~text, 2)
    chosen = draws <= max(_MASKED_SHARE, float(draws.min()))
    # Of the chosen tokens 80% are masked, 10% replaced at random and 10% kept.
    fate = torch.rand(ids.shape)
    inputs = torch.where(chosen & (fate < 0.9), torch.randint(len(tokenizer), ids.shape), ids)
    inputs = inputs.masked_fill(chosen & (fate < 0.8), tokenizer.mask_token_id)
    inputs, mask, ids, chosen = (tensor.to(network.device) for tensor in (inputs, mask, ids, chosen))
    # Scoring the whole vocabulary at the other positions too would take most of the time and memory.
    with network.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][chosen]):
        logits = network(input_ids=inputs, attention_mask=mask).logits
    return torch.nn.functional.cross_entropy(logits, ids[chosen])
