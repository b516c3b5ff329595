"""The stages: ingest, refresh, derive, building statements, and publish. They meet only in the store."""
