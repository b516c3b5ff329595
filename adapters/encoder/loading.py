"""Loads a model by hub name or from a folder. Importing this imports torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
import transformers

from lector.adapters.encoder.download import Location, unloadable
from lector.scoring.errors import UsageError

_LONGEST_WINDOW = 256


@dataclass(frozen=True, slots=True)
class LoadedEncoder:
    """A network in evaluation mode, its tokenizer, and how many tokens of text fit one window."""

    network: Any
    tokenizer: Any
    window: int


@lru_cache(maxsize=2)
def load_model(location: Location, device: str, precision: str) -> LoadedEncoder:
    """Loaded once in a process. Raises LectorError, with a remedy, if it cannot be."""
    device = pick_device(device)
    fast = precision == "bfloat16" or (precision == "auto" and _has_bfloat16(device))
    with explained(location):
        tokenizer = load_tokenizer(location)
        network = transformers.AutoModel.from_pretrained(
            location.folder, attn_implementation="eager", dtype=torch.bfloat16 if fast else torch.float32
        )
    return LoadedEncoder(network.to(device).eval(), tokenizer, window_of(network, tokenizer))


def load_tokenizer(location: Location) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(location.folder)
    if not tokenizer.is_fast or tokenizer.cls_token_id is None or tokenizer.sep_token_id is None:
        raise ValueError("it is not a BERT-like encoder with a fast tokenizer")
    return tokenizer


def window_of(network: Any, tokenizer: Any) -> int:
    # Two tokens open and close a window, and RoBERTa's positions start at 2.
    return int(min(_LONGEST_WINDOW, tokenizer.model_max_length, network.config.max_position_embeddings)) - 4


def pick_device(device: str) -> str:
    if device == "cuda" and not torch.cuda.is_available():
        raise UsageError("model.device is cuda, but torch finds no GPU. Set it to auto or cpu.")
    return device if device != "auto" else "cuda" if torch.cuda.is_available() else "cpu"


@contextmanager
def explained(location: Location) -> Iterator[None]:
    """Keep the library's reports off the terminal, and turn its many kinds of failure into one message."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except Exception as error:
        raise unloadable(location.name, error) from error


def _has_bfloat16(device: str) -> bool:
    """Without instructions for it, bfloat16 is emulated, and slower than float32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())
