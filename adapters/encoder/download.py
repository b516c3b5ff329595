"""Finds a model's files, downloading them the first time. Does not import torch."""

import hashlib
import logging
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any

from lector.scoring.errors import LectorError
from lector.scoring.progress import Progress

_DESCRIPTIONS = ["config.json", "*token*.json", "vocab.*", "merges.txt", "*.model"]
_WEIGHTS = ["model*.safetensors", "model.safetensors.index.json"]


@dataclass(frozen=True, slots=True)
class Location:
    """`fingerprint` changes when the model's files do."""

    name: str
    folder: Path
    fingerprint: str


def locate(name: str, progress: Progress | None = None) -> Location:
    """A folder of that name, else the hub's model. One already downloaded is used without the network."""
    try:
        folder = Path(name).expanduser()
        folder = folder.resolve() if folder.is_dir() else _download(name, progress)
        if not _complete(folder):
            raise ValueError("it lacks config.json, a tokenizer or weights in safetensors format")
        files = sorted((f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in folder.iterdir())
    except Exception as error:
        raise unloadable(name, error) from error
    return Location(name, folder, hashlib.sha256(repr((folder, files)).encode()).hexdigest())


def unloadable(name: str, error: Exception) -> LectorError:
    cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return LectorError(
        f"The model {name} cannot be loaded: {cause}. Set model.name to a Hugging Face model that this "
        "machine can download or to a folder that holds one, or choose the method titles, which needs none."
    )


def _download(name: str, progress: Progress | None) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    with suppress(ValueError):
        config = try_to_load_from_cache(name, "config.json")
        if isinstance(config, str) and _complete(Path(config).parent):
            return Path(config).parent
    if name.startswith(("/", ".", "~")) or name.count("/") > 1:
        raise ValueError("there is no such folder")
    # Importing nagisa makes every INFO message visible, and the hub's HTTP client logs each request.
    for client in ("httpx", "httpx2"):
        logging.getLogger(client).setLevel(logging.WARNING)
    wanted, bar = _DESCRIPTIONS + _WEIGHTS, _bar_class(progress) if progress else None
    return Path(snapshot_download(name, allow_patterns=wanted, ignore_patterns=["*/*"], tqdm_class=bar))


def _bar_class(progress: Progress) -> Any:
    """Return a tqdm class that draws none of the hub's bars, and reports the megabytes written instead."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            self._counts_bytes = options.get("name") == "huggingface_hub.snapshot_download"
            quiet = {"file": StringIO(), "disable": False}
            super().__init__(*args, **options | quiet)  # type: ignore[no-untyped-call]

        def display(self, *_: object, **__: object) -> None:
            if self._counts_bytes and self.total:
                progress("Downloading the model (MB)", int(self.n) // 10**6, int(self.total) // 10**6)

    return Bar


def _complete(folder: Path) -> bool:
    needs = (["config.json"], ["tokenizer.json", "vocab.*", "*.model"], ["*.safetensors"])
    return all(any(any(folder.glob(pattern)) for pattern in patterns) for patterns in needs)
