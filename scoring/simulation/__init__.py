"""Simulates reading from a seed, with its true times. `semester.simulate` is the entry point."""
