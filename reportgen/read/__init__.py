"""Readers of recorded runs.

Each layer imports only those after it: sources, folders and arrays; infer; formats; parsing; tools; and the
other modules of this folder.
"""
