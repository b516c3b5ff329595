"""Divides a slide's time among its topics."""

from lector.scoring.matrix import Weights

UNASSIGNED = 0
"""The topic number of time on a slide that has no topic."""


def share(time_us: int, weights: Weights) -> list[tuple[int, int]]:
    """Split a time into (topic, microseconds) pairs. The heaviest topic takes the rounding remainder."""
    if not weights:
        return [(UNASSIGNED, time_us)]
    parts = []
    rest = time_us
    for topic, weight in weights[1:]:
        part = int(time_us * weight)
        rest -= part
        parts.append((topic, part))
    parts.append((weights[0][0], rest))
    return parts
