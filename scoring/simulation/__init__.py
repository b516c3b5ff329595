"""Seeded, simulated reading, with the true times beside it."""

from lector.scoring.simulation.behaviour import Behaviour, Interest, Pace
from lector.scoring.simulation.ground_truth import TrueKey
from lector.scoring.simulation.semester import Simulation, simulate

__all__ = ["Behaviour", "Interest", "Pace", "Simulation", "TrueKey", "simulate"]
