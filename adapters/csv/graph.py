"""Parses a ready co-occurrence graph from the CSV tables `id1,id2,weight` and `id,label`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from lector.adapters.csv.table import CsvRow, read_table
from lector.scoring.errors import LectorError
from lector.scoring.prerequisites.graph import Graph

MAX_TOPICS = 2_000
_MAX_WEIGHT = 1e18
_PLAIN = re.compile(r"\+?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_TWO_MEANINGS = re.compile(r"([1-9]\d{0,2})([,.])(\d{3})")


def read_graph(cooccurrences: Path, labels: Path | None = None, *, encoding: str = "utf-8") -> Graph:
    """Parse a graph, with topics in order of id, also those only in `labels`. A bad file is a LectorError.

    Rows of one ordered pair add up, a pair given both ways takes the mean, and a pair of one id is ignored.
    """
    weights, seen = _read_weights(cooccurrences, encoding)
    names = _read_labels(labels, encoding) if labels else None
    if names is not None and (unnamed := sorted(seen - names.keys())):
        raise LectorError(
            f"{labels} has no label for {len(unnamed)} of the ids in {cooccurrences}, such as "
            f"{unnamed[0][:40]!r}. Add them, or leave out --labels."
        )
    ids = tuple(sorted(names or seen))
    place = {name: index for index, name in enumerate(ids)}
    counts = np.zeros((len(ids), len(ids)))
    for (one, other), weight in weights.items():
        mean = (weight + weights.get((other, one), weight)) / 2
        counts[place[one], place[other]] = counts[place[other], place[one]] = mean
    if not counts.any():
        raise LectorError(f"{cooccurrences} has no pair of two topics with a weight above 0.")
    return Graph(ids, counts, tuple(names[name] for name in ids) if names else None)


def _read_weights(path: Path, encoding: str) -> tuple[dict[tuple[str, str], float], set[str]]:
    weights: dict[tuple[str, str], float] = defaultdict(float)
    seen: set[str] = set()
    for row in _rows(path, ("id1", "id2", "weight"), encoding):
        seen.update((row["id1"], row["id2"]))
        _check_size(path, len(seen))
        if row["id1"] != row["id2"]:
            weights[row["id1"], row["id2"]] += _weight(path, row)
    return weights, seen


def _read_labels(path: Path, encoding: str) -> dict[str, str]:
    names: dict[str, str] = {}
    for row in _rows(path, ("id", "label"), encoding):
        if names.setdefault(row["id"], row["label"]) != row["label"]:
            raise LectorError(f"{path}, line {row.line}: {row['id'][:40]!r} has two labels. Keep one.")
        _check_size(path, len(names))
    return names


def _rows(path: Path, columns: Sequence[str], encoding: str) -> Iterator[CsvRow]:
    for row in read_table(path, columns, encoding=encoding):
        if problem := row.problem or next((f"{name} is empty" for name in columns if not row[name]), None):
            raise LectorError(f"{path}, line {row.line}: {problem}. Fix or remove the row.")
        yield row


def _weight(path: Path, row: CsvRow) -> float:
    text = unicodedata.normalize("NFKC", row["weight"])
    where = f"{path}, line {row.line}: the weight {text[:40]!r}"
    # Where semicolons part the cells, a point may group thousands too.
    if (parts := _TWO_MEANINGS.fullmatch(text)) and (parts[2] == "," or ";" in row.text):
        raise LectorError(
            f"{where} could be {parts[1]}{parts[3]} or {parts[1]}.{parts[3]}0. Write one of them."
        )
    text = text.replace(",", ".")
    if not _PLAIN.fullmatch(text) or float(text) > _MAX_WEIGHT:
        raise LectorError(f"{where} must be a number from 0 to 1e18, without thousands separators.")
    return float(text)


def _check_size(path: Path, topics: int) -> None:
    if topics > MAX_TOPICS:
        raise LectorError(f"{path} has over {MAX_TOPICS:,} topics, too many to score every pair. Keep fewer.")
