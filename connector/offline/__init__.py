"""Work on a course folder that needs no service: topics, evaluation, simulation and the demo."""
