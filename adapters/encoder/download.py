"""Finds a model's files, downloading them the first time. Does not import torch."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lector.scoring.errors import LectorError

_DESCRIPTIONS = ["config.json", "*token*.json", "vocab.*", "merges.txt", "*.model"]
_WEIGHTS = ["model*.safetensors", "model.safetensors.index.json"]


@dataclass(frozen=True, slots=True)
class Location:
    """`fingerprint` changes when the model's files do."""

    name: str
    folder: Path
    fingerprint: str


def locate(name: str) -> Location:
    """A folder of that name, else the hub's model. One already downloaded is used without the network."""
    try:
        folder = Path(name).expanduser()
        folder = folder.resolve() if folder.is_dir() else _download(name)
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


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    with suppress(ValueError):
        config = try_to_load_from_cache(name, "config.json")
        if isinstance(config, str) and _complete(Path(config).parent):
            return Path(config).parent
    if name.startswith(("/", ".", "~")) or name.count("/") > 1:
        raise ValueError("there is no such folder")
    return Path(snapshot_download(name, allow_patterns=_DESCRIPTIONS + _WEIGHTS, ignore_patterns=["*/*"]))


def _complete(folder: Path) -> bool:
    needs = (["config.json"], ["tokenizer.json", "vocab.*", "*.model"], ["*.safetensors"])
    return all(any(any(folder.glob(pattern)) for pattern in patterns) for patterns in needs)
