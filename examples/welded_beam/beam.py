"""The welded beam: the cheapest bar, and weld, that carry 6,000 lb at 14 inches from a wall.

This is a classic design problem, in the form whose best known cost is 1.7249.
Each function takes a row per solution.
"""

import numpy as np

LOAD, OVERHANG = 6_000, 14  # lb, in
YOUNG, SHEAR_MODULUS = 30e6, 12e6  # psi
MAX_SHEAR, MAX_BENDING, MAX_DEFLECTION = 13_600, 30_000, 0.25  # psi, psi, in


def cost(x):
    weld, length, height, thickness = x.T
    return 1.10471 * weld**2 * length + 0.04811 * height * thickness * (OVERHANG + length)


def limits(x):
    """Each column is at most 0 where that limit holds."""
    weld, length, height, thickness = x.T
    radius = np.hypot(length, weld + height) / 2
    inertia = 2 * np.sqrt(2) * weld * length * (length**2 / 12 + (weld + height) ** 2 / 4)
    direct = LOAD / (np.sqrt(2) * weld * length)
    torsion = LOAD * (OVERHANG + length / 2) * radius / inertia
    shear = np.sqrt(direct**2 + direct * torsion * length / radius + torsion**2)
    bending = 6 * LOAD * OVERHANG / (thickness * height**2)
    deflection = 4 * LOAD * OVERHANG**3 / (YOUNG * height**3 * thickness)
    slenderness = 1 - height / (2 * OVERHANG) * np.sqrt(YOUNG / (4 * SHEAR_MODULUS))
    buckling_load = 4.013 * YOUNG * height * thickness**3 / (6 * OVERHANG**2) * slenderness
    return np.column_stack(
        [
            shear / MAX_SHEAR - 1,
            bending / MAX_BENDING - 1,
            deflection / MAX_DEFLECTION - 1,
            1 - buckling_load / LOAD,
            weld - thickness,
        ]
    )
