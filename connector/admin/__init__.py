"""What administrators do: status, doctor, erasure, retention, retries, replays and restores."""
