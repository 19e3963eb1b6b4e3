"""Objectives: benchmark suites and the user's own."""
