"""Lays out a graph without cycles in layers (Sugiyama, Tagawa and Toda 1981)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import combinations, pairwise
from statistics import fmean

Node = str | tuple[int, int]
"""A name, or (edge, layer) for the place where a long edge passes through a layer."""

_Neighbours = Mapping[Node, Sequence[Node]]
_SWEEPS = 8
_SETTLING_SWEEPS = 30


@dataclass(frozen=True, slots=True)
class Layout:
    """Each node's layer and its middle along that layer, and for each edge the nodes that it visits."""

    layer: Mapping[Node, int]
    middle: Mapping[Node, float]
    routes: Sequence[Sequence[Node]]


def lay_out(edges: Sequence[tuple[str, str]], sizes: Mapping[str, float], lane: float) -> Layout:
    """Place nodes of these `sizes`, giving a passing edge the width `lane`. Raises ValueError on a cycle."""
    layer = _layers(edges)
    routes: list[list[Node]] = []
    for number, (start, end) in enumerate(edges):
        passes: dict[Node, int] = {(number, n): n for n in range(layer[start] + 1, layer[end])}
        layer.update(passes)
        routes.append([start, *passes, end])
    neighbours: dict[Node, list[Node]] = defaultdict(list)
    for one, other in (step for route in routes for step in pairwise(route)):
        neighbours[one].append(other)
        neighbours[other].append(one)
    size = {node: sizes[node] if isinstance(node, str) else lane for node in layer}
    middle: dict[Node, float] = {}
    top = 0.0
    for part in _components(neighbours):
        placed = _place(_order(part, layer, neighbours), neighbours, size)
        shift = top - min(placed[node] - size[node] / 2 for node in part)
        middle.update({node: placed[node] + shift for node in part})
        top = max(middle[node] + size[node] / 2 for node in part)
    return Layout(layer, middle, routes)


def _layers(edges: Sequence[tuple[str, str]]) -> dict[Node, int]:
    """Assign layers by the longest path; a node with more edges out than in moves up to its successor."""
    before: dict[str, list[str]] = defaultdict(list)
    after: dict[str, list[str]] = defaultdict(list)
    for start, end in edges:
        before[end].append(start)
        after[start].append(end)
    order = list(TopologicalSorter(before).static_order())
    layer: dict[Node, int] = {}
    for node in order:
        layer[node] = max((layer[other] + 1 for other in before[node]), default=0)
    for node in reversed(order):
        if len(after[node]) > len(before[node]):
            layer[node] = min(layer[other] for other in after[node]) - 1
    return layer


def _components(neighbours: _Neighbours) -> list[list[Node]]:
    parts: list[list[Node]] = []
    seen: set[Node] = set()
    for first in neighbours:
        part, stack = [], [first]
        while stack:
            if (node := stack.pop()) not in seen:
                seen.add(node)
                part.append(node)
                stack += neighbours[node]
        parts.append(part)
    return sorted(filter(None, parts), key=len, reverse=True)


def _order(part: Sequence[Node], layer: Mapping[Node, int], neighbours: _Neighbours) -> list[list[Node]]:
    """Order each layer by barycentre sweeps in both directions, and keep the order with fewest crossings."""
    columns = [[node for node in part if layer[node] == n] for n in sorted({layer[node] for node in part})]
    tried = []
    for sweep in range(_SWEEPS):
        for fixed, free in pairwise(columns[:: -1 if sweep % 2 else 1]):
            rank = {node: index / len(fixed) for index, node in enumerate(fixed)}
            pull = {
                node: fmean([rank[other] for other in neighbours[node] if other in rank] or [n / len(free)])
                for n, node in enumerate(free)
            }
            free.sort(key=pull.__getitem__)
        tried.append([column.copy() for column in columns])
    return min(tried, key=lambda order: sum(_crossings(*pair, neighbours) for pair in pairwise(order)))


def _crossings(left: Sequence[Node], right: Sequence[Node], neighbours: _Neighbours) -> int:
    rank = {node: index for index, node in enumerate(right)}
    steps = [(n, rank[other]) for n, node in enumerate(left) for other in neighbours[node] if other in rank]
    return sum((a - c) * (b - d) < 0 for (a, b), (c, d) in combinations(steps, 2))


def _place(
    columns: list[list[Node]], neighbours: _Neighbours, size: Mapping[Node, float]
) -> dict[Node, float]:
    """Put each node as near its neighbours' mean as order and sizes allow."""
    middle = {node: 0.0 for column in columns for node in column}
    for column in columns * _SETTLING_SWEEPS:
        wanted = [fmean(middle[other] for other in neighbours[node]) for node in column]
        middle.update(zip(column, _spaced(wanted, [size[node] for node in column]), strict=True))
    return middle


def _spaced(wanted: Sequence[float], sizes: Sequence[float]) -> list[float]:
    """Return the nearest middles without overlap, by pooling adjacent violators."""
    offsets = [sum(sizes[:n]) + size / 2 for n, size in enumerate(sizes)]
    pools: list[list[float]] = []
    for target, offset in zip(wanted, offsets, strict=True):
        pools.append([target - offset])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    starts = [fmean(pool) for pool in pools for _ in pool]
    return [start + offset for start, offset in zip(starts, offsets, strict=True)]
