"""A topic is one question about a pair or a problem. `registry.py` lists them, and each has a folder."""
