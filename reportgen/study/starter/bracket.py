"""A steel cantilever bracket: make it light, without letting its tip sag."""

from collections.abc import Sequence

DENSITY = 7.85e-3  # g/mm³
STIFFNESS = 210_000  # N/mm²
LOAD = 500  # N
LENGTH = 200  # mm
GRAMS_PER_MM_OF_SAG = 400


def cost(x: Sequence[float]) -> float:
    """One solution in, as a 1-D array in the order of the study's variables; one number out."""
    width, height, _fillet, hole, coating = x
    mass = DENSITY * (width * height * LENGTH - 0.785 * hole**2 * width) + 20 * coating
    sag = 4 * LOAD * LENGTH**3 / (STIFFNESS * width * height**3)
    return mass + GRAMS_PER_MM_OF_SAG * sag
