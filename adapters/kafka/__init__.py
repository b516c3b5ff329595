"""Kafka as a source of reading and as a sink for statements."""
