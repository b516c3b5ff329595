"""What the pages show, read from the store. Each query stays within one course."""
