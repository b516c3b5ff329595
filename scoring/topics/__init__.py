"""Turns slides into a slide x topic matrix. `pipeline.compute_matrix` is the entry point."""
