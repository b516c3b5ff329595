"""Seeded, simulated reading, with the true times beside it."""

from lector.scoring.simulation.behaviour import Habits, Interest, Pace
from lector.scoring.simulation.ground_truth import TrueKey
from lector.scoring.simulation.semester import Simulation, simulate

__all__ = ["Habits", "Interest", "Pace", "Simulation", "TrueKey", "simulate"]
