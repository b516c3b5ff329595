"""The service: settings, store, the four stages, command line and web pages."""
