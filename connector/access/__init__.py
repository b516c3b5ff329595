"""Who may see what: launches, links and sessions."""
