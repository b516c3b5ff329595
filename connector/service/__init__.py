"""`lector run`: each stage in a thread of its own, and the jobs that run on a schedule."""
