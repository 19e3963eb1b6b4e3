"""Study files: what to run, and with which settings."""
