"""What a sink promises, and the file sink. The Kafka and LRS sinks are in those packages."""
