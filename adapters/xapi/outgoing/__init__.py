"""The statements that we write."""
