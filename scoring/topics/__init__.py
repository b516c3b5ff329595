"""From slides to a slide x topic matrix. `model.compute_matrix` is the entry point."""
