"""Gives the topic methods a pretrained model as their encoder."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lector.adapters.encoder.download import Location, locate
from lector.scoring.arrays import Floats
from lector.scoring.progress import Progress, silent
from lector.scoring.topics import tagging
from lector.scoring.topics.cache import Cache, NoCache, remembered
from lector.scoring.topics.encoding import EncodedPassage
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.tokens import Passage

if TYPE_CHECKING:
    from lector.adapters.encoder.loading import LoadedEncoder

_VERSION = "encoding 1"
# Fresh results are rounded as stored ones are, so a result is the same when it is read back.
_STORED = np.float16


class PretrainedEncoder:
    """Encodes texts. It loads the model, and imports torch, only when a text is not in the cache."""

    def __init__(self, options: ModelOptions, cache: Cache = NoCache(), progress: Progress = silent) -> None:
        self.cache = cache
        self._options = options
        self._progress = progress

    def encode(self, passages: Sequence[Passage]) -> Iterator[EncodedPassage]:
        by_text = {passage.text: passage for passage in passages}

        def compute(texts: list[str]) -> Iterator[bytes]:
            from lector.adapters.encoder.inference import encode_passages

            tables = encode_passages(self._model(), [by_text[text] for text in texts], self._progress)
            return (table.astype(_STORED).tobytes() for table in tables)

        stored = remembered(self.cache, self._kind(tagging.VERSION), [p.text for p in passages], compute)
        for passage, data in zip(passages, stored, strict=True):
            table = np.frombuffer(data, _STORED).reshape(len(passage.words), -1).astype(np.float32)
            yield EncodedPassage(table[:, 2:], table[:, 0], table[:, 1])

    def embed(self, texts: Sequence[str]) -> Floats:
        def compute(missing: list[str]) -> Iterator[bytes]:
            from lector.adapters.encoder.inference import embed_texts

            rows = embed_texts(self._model(), missing, self._progress)
            return (row.tobytes() for row in rows.astype(_STORED))

        data = b"".join(remembered(self.cache, self._kind("means"), texts, compute))
        return np.frombuffer(data, _STORED).reshape(len(texts), -1).astype(np.float32)

    @cached_property
    def _location(self) -> Location:
        return locate(self._options.name, self._progress)

    def _kind(self, what: str) -> str:
        return repr((_VERSION, what, self._location.fingerprint, self._options.precision))

    def _model(self) -> "LoadedEncoder":
        from lector.adapters.encoder.loading import load_model

        return load_model(self._location, self._options.device, self._options.precision)
