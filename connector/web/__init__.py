"""`lector serve`: the pages, the reader and the API."""
