"""Explains optimiser runs."""
