"""BookRoll's operations, and its event log as CSV."""
