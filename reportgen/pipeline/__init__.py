"""The steps that the flows and the Python API put together."""
