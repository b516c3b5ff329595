"""Which topics the next lecture will continue. `forecast.upcoming_topics` is the entry point."""
