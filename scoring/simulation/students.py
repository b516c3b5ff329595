"""Gives each simulated learner a diligence and an ability, from which their reading and results follow."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

_DILIGENCE_SPREAD = 0.53
_OWED_TO_DILIGENCE = 0.7
"""The correlation of ability with diligence."""
_GRADES = "FCBA"


class Traits(NamedTuple):
    """`diligence` scales how often a learner reads, and is 1 on average. `ability` is a z-score."""

    diligence: float
    ability: float


def traits_of(learner: str, seed: int) -> Traits:
    random = Random(f"traits {seed} {learner}")
    effort, talent = random.gauss(), random.gauss()
    ability = _OWED_TO_DILIGENCE * effort + math.sqrt(1 - _OWED_TO_DILIGENCE**2) * talent
    return Traits(math.exp(_DILIGENCE_SPREAD * effort - _DILIGENCE_SPREAD**2 / 2), ability)


def grades_of(learners: Sequence[str], seed: int) -> dict[str, str]:
    """Grade by ability, with a quarter of the class in each grade. So those who fail tend to read less."""
    ranked = sorted(learners, key=lambda learner: traits_of(learner, seed).ability)
    grades = {learner: _GRADES[rank * len(_GRADES) // len(ranked)] for rank, learner in enumerate(ranked)}
    return {learner: grades[learner] for learner in learners}
