"""LTI 1.3, on the side of the tool."""
