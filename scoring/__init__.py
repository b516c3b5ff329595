"""Pure computing, usable from a notebook: slides to a matrix, events to times, analyses."""
