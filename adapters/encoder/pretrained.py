"""A pretrained model as the methods' encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lector.adapters.encoder.location import locate
from lector.scoring.progress import Progress, silent
from lector.scoring.topics import tagging
from lector.scoring.topics.cache import Cache, NoCache, remembered
from lector.scoring.topics.encoding import Encoding
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.words import Passage

_VERSION = "encoding 1"


@dataclass(frozen=True, slots=True)
class PretrainedEncoder:
    """Loads the model, and imports torch, only when a passage is not in the cache."""

    options: ModelOptions
    cache: Cache = NoCache()
    progress: Progress = silent

    def encode(self, passages: Sequence[Passage], *, layers: int | None = None) -> Iterator[Encoding]:
        location = locate(self.options.name)
        by_text = {passage.text: passage for passage in passages}

        def compute(texts: list[str]) -> Iterator[bytes]:
            from lector.adapters.encoder.forward import encode_passages
            from lector.adapters.encoder.loading import load_model

            model = load_model(location, self.options.device, self.options.precision)
            tables = encode_passages(model, [by_text[text] for text in texts], layers, self.progress)
            # Fresh results are rounded as stored ones are, so a warm cache changes no matrix.
            return (table.astype(np.float16).tobytes() for table in tables)

        kind = repr((_VERSION, tagging.VERSION, location.fingerprint, self.options.precision, layers))
        stored = remembered(self.cache, kind, [passage.text for passage in passages], compute)
        for passage, data in zip(passages, stored, strict=True):
            table = np.frombuffer(data, np.float16).reshape(len(passage.words), -1).astype(np.float32)
            yield Encoding(table[:, 2:], table[:, 0], table[:, 1])
