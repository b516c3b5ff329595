"""Runs the network, and pools its tokens into words or whole texts. Importing this imports torch."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from lector.adapters.encoder.chunking import Window, batches, cut_windows, overlap, padded
from lector.adapters.encoder.loading import LoadedEncoder
from lector.scoring.progress import Progress
from lector.scoring.topics.tokens import Passage

WordTable = NDArray[np.float32]
"""One row a word: the attention that it receives in the upper layers and in the last, then its vector."""


def encode_passages(model: LoadedEncoder, passages: Sequence[Passage], progress: Progress) -> list[WordTable]:
    width = model.network.config.hidden_size
    tables = [np.zeros((len(passage.words), 2 + width), dtype=np.float32) for passage in passages]
    tokens = [np.zeros(len(passage.words)) for passage in passages]
    windows = list(cut_windows([passage.text for passage in passages], model.tokenizer, model.window))
    for done, (window, vectors, attention) in enumerate(_run(model, windows), 1):
        words, shared = overlap(passages[window.passage], window)
        tables[window.passage][words, :2] += received(attention, shared).T
        tables[window.passage][words, 2:] += _product(shared, vectors)
        tokens[window.passage][words] += shared.sum(axis=1)
        progress("Encoding", done, len(windows))
    for table, counts in zip(tables, tokens, strict=True):
        table[:, 2:] /= np.maximum(counts, 1)[:, None]
    return tables


def embed_texts(model: LoadedEncoder, texts: Sequence[str], progress: Progress) -> NDArray[np.float32]:
    """Average each text's token vectors, through all its windows, as sentence encoders are trained."""
    sums = np.zeros((len(texts), model.network.config.hidden_size), dtype=np.float32)
    tokens = np.zeros((len(texts), 1), dtype=np.float32)
    groups = list(batches(list(cut_windows(texts, model.tokenizer, model.window))))
    for done, batch in enumerate(groups, 1):
        output, mask = _forward(model, batch, attention=False)
        rows = [window.passage for window in batch]
        np.add.at(sums, rows, (output.last_hidden_state.float() * mask[..., None]).sum(dim=1).cpu().numpy())
        np.add.at(tokens, rows, mask.sum(dim=1, keepdim=True).cpu().numpy())
        progress("Encoding", done, len(groups))
    sums /= np.maximum(tokens, 1)
    return sums


def received(attention: NDArray[np.float32], shared: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the attention each word gets from others: summed over its tokens, averaged over the giver's."""
    given = _product(shared / np.maximum(shared.sum(axis=1, keepdims=True), 1), attention)
    return np.asarray(((given.sum(axis=-2, keepdims=True) - given) * shared).sum(axis=-1))


def _product(left: NDArray[np.float32], right: NDArray[np.float32]) -> NDArray[np.float32]:
    # NumPy's own threads would fight torch's for the cores.
    return (torch.from_numpy(left) @ torch.from_numpy(right)).numpy()


def _run(
    model: LoadedEncoder, windows: Sequence[Window]
) -> Iterator[tuple[Window, NDArray[np.float32], NDArray[np.float32]]]:
    for batch in batches(windows):
        output, _ = _forward(model, batch, attention=True)
        means = [layer.float().mean(dim=1) for layer in output.attentions[len(output.attentions) // 2 :]]
        attention = torch.stack([torch.stack(means).mean(dim=0), means[-1]], dim=1).cpu().numpy()
        vectors = output.last_hidden_state.float().cpu().numpy()
        for row, window in enumerate(batch):
            text = slice(1, len(window.ids) + 1)
            yield window, vectors[row, text], attention[row, :, text, text]


def _forward(model: LoadedEncoder, batch: Sequence[Window], *, attention: bool) -> tuple[Any, torch.Tensor]:
    ids, mask = (torch.from_numpy(a).to(model.network.device) for a in padded(batch, model.tokenizer))
    with torch.inference_mode():
        return model.network(input_ids=ids, attention_mask=mask, output_attentions=attention), mask
