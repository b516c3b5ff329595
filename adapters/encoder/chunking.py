"""Cuts passages into windows of tokens that fit the model, and groups windows of like length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lector.scoring.topics.tokens import Passage

_BATCH_TOKENS = 1024


@dataclass(frozen=True, slots=True)
class Window:
    """Token `ids` of `passages[passage]`, without the special ones, and their (start, end) in the text."""

    passage: int
    ids: list[int]
    offsets: NDArray[np.int64]


def cut_windows(texts: Sequence[str], tokenizer: Any, size: int) -> Iterator[Window]:
    """Cut texts into windows. Each token is in exactly one, and a text's windows are about equally long."""
    tokens = tokenizer(
        list(texts),
        add_special_tokens=False,
        return_offsets_mapping=True,
        split_special_tokens=True,
        truncation=False,
        verbose=False,
    )
    for number, (ids, offsets) in enumerate(zip(tokens["input_ids"], tokens["offset_mapping"], strict=True)):
        count = -(-len(ids) // size)
        for part in range(count):
            start, end = part * len(ids) // count, (part + 1) * len(ids) // count
            yield Window(number, ids[start:end], np.array(offsets[start:end]))


def batches(windows: Sequence[Window]) -> Iterator[list[Window]]:
    """Group windows by length, so that little is padding, into batches that fit the processor's cache."""
    batch: list[Window] = []
    for window in sorted(windows, key=lambda window: -len(window.ids)):
        if batch and (len(batch) + 1) * (len(batch[0].ids) + 2) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


def padded(batch: Sequence[Window], tokenizer: Any) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the token ids, between opening and closing tokens, and the mask that hides the padding."""
    lengths = np.array([len(window.ids) + 2 for window in batch])
    ids = np.full((len(batch), lengths.max()), tokenizer.pad_token_id or 0, dtype=np.int64)
    for row, window, length in zip(ids, batch, lengths, strict=True):
        row[:length] = [tokenizer.cls_token_id, *window.ids, tokenizer.sep_token_id]
    return ids, (np.arange(ids.shape[1]) < lengths[:, None]).astype(np.int64)


def overlap(passage: Passage, window: Window) -> tuple[slice, NDArray[np.float32]]:
    """Return the window's words, and a words x tokens matrix of 1 where they share a character."""
    spans = np.array([(word.start, word.end) for word in passage.words])
    first = int(np.searchsorted(spans[:, 1], window.offsets[0, 0], side="right"))
    end = int(np.searchsorted(spans[:, 0], window.offsets[-1, 1]))
    starts, ends = spans[first:end, :1], spans[first:end, 1:]
    shared = np.minimum(ends, window.offsets[:, 1]) > np.maximum(starts, window.offsets[:, 0])
    return slice(first, end), shared.astype(np.float32)
