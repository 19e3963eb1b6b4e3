"""The welded beam: the cheapest bar, and weld, that carry 6,000 lb at 14 inches from a wall.

This is a classic design problem, in the form whose best known cost is 1.7249.
"""

import numpy as np

LOAD, OVERHANG = 6_000, 14  # lb, in
YOUNG, SHEAR_MODULUS = 30e6, 12e6  # psi


def simulate(x):
    """Takes a row per solution, and gives an array for each output."""
    weld, length, height, thickness = x.T
    radius = np.hypot(length, weld + height) / 2
    inertia = 2 * np.sqrt(2) * weld * length * (length**2 / 12 + (weld + height) ** 2 / 4)
    direct = LOAD / (np.sqrt(2) * weld * length)
    torsion = LOAD * (OVERHANG + length / 2) * radius / inertia
    slenderness = 1 - height / (2 * OVERHANG) * np.sqrt(YOUNG / (4 * SHEAR_MODULUS))
    return {
        "cost": 1.10471 * weld**2 * length + 0.04811 * height * thickness * (OVERHANG + length),
        "shear": np.sqrt(direct**2 + direct * torsion * length / radius + torsion**2),
        "bending": 6 * LOAD * OVERHANG / (thickness * height**2),
        "deflection": 4 * LOAD * OVERHANG**3 / (YOUNG * height**3 * thickness),
        "buckling load": 4.013 * YOUNG * height * thickness**3 / (6 * OVERHANG**2) * slenderness,
        "weld overhang": weld - thickness,
    }
