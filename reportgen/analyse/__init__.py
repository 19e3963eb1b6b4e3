"""Pure functions from trajectories to typed results."""
