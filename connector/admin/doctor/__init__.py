"""`lector doctor`: checks each connection, and a sample of real reading."""
