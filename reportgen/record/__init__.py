"""Recording from the user's own loop."""
