"""What each of our own processes sets before it imports its libraries."""

import gc

# Imports make some 200,000 lasting objects, which Python's default of 700 would search again and again.
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def collect_seldom() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
