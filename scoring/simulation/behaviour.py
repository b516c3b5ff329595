"""How simulated learners behave."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Pace = Literal["skim", "lecture"]
MEDIAN_DWELL_SECONDS: dict[Pace, float] = {"skim": 6, "lecture": 60}

Interest = Callable[[str, str, int], float]
"""Given learner, material id and page: the factor by which the learner stays longer than usual."""


@dataclass(frozen=True, slots=True)
class Behaviour:
    """What learners do beyond opening a deck, paging forward and closing it."""

    back_tracking: bool = True
    jumps: bool = True
    markers: bool = True
    idle_breaks: bool = True
    """Walk away for 25 to 60 minutes on reaching a page, then turn one back and read on."""
    unclosed: bool = True
    """Walk away for good on reaching a page."""
    two_decks: bool = True
    """Look something up in a second deck while the first stays open."""
    midnight: bool = True
    fractions: bool = True
    """Without it, every time is a whole second."""
