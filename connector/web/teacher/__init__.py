"""Serves the teacher's pages. A session is valid only under its own role's path, which guards them."""
