"""Seeded, simulated reading, with the true times beside it."""

from lector.scoring.simulation.habits import Habits, Interest, Pace
from lector.scoring.simulation.term import Simulation, simulate
from lector.scoring.simulation.truth import TrueKey

__all__ = ["Habits", "Interest", "Pace", "Simulation", "TrueKey", "simulate"]
