"""Compares what a release gave with what today's code gives. Additions pass, and so does new wording."""

import math

# Text for people, and values that tell where and under which schema the store was opened.
_FREE = {"reason", "reasons", "text", "warnings", "error", "hold", "store", "schema"}


def losses(released, today, path=""):
    """Where `today` lacks something of `released`, or differs from it. A dict may have further keys."""
    if isinstance(released, dict) and isinstance(today, dict):
        gone = [f"{path}/{key} is gone" for key in released if key not in today]
        kept = (key for key in released if key in today)
        return gone + [loss for key in kept for loss in losses(released[key], today[key], f"{path}/{key}")]
    if isinstance(released, list) and isinstance(today, list):
        if len(released) != len(today):
            return [f"{path} had {len(released)} items, and has {len(today)}"]
        pairs = enumerate(zip(released, today, strict=True))
        return [loss for index, pair in pairs for loss in losses(*pair, f"{path}/{index}")]
    if isinstance(released, float) and isinstance(today, int | float):
        same = math.isclose(released, today, rel_tol=1e-6, abs_tol=1e-9)
    else:
        same = released == today
    return [] if same else [f"{path} was {released!r}, and is {today!r}"]


def without_wording(value, key=None):
    """The same JSON value, with text for people reduced to whether there is any."""
    if isinstance(value, dict):
        return {name: without_wording(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [without_wording(inner, key) for inner in value]
    return "(text)" if key in _FREE and isinstance(value, str) and value else value


def as_set(names):
    """A set in the form in which `losses` lets it grow."""
    return dict.fromkeys(sorted(map(str, names)), True)
