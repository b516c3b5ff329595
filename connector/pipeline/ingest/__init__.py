"""Ingest: stores the events that come from Kafka, an LRS, files and the built-in reader."""
