"""From one learner's events to the time spent on each page."""
