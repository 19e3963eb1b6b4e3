"""Functions from arrays to arrays."""
