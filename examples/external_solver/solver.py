"""A tapered aluminium tube, clamped at one end, with a load and a camera at the other.

A stand-alone program, which needs only Python:  python solver.py input.json output.json
"""

import json
import sys
from math import pi, sqrt

LENGTH, LOAD, CAMERA = 800, 750, 1e-3  # mm, N, tonnes
YOUNG, DENSITY = 70_000, 2.7e-9  # MPa, tonnes/mm³
SLICES = 100


def solve(root, tip, wall):
    """Euler-Bernoulli bending, slice by slice, and Rayleigh's estimate of the first frequency."""
    step = LENGTH / SLICES
    mass = stress = slope = deflection = swinging = 0.0
    for index in range(SLICES):
        middle = (index + 0.5) * step
        outer = root + (tip - root) * middle / LENGTH
        inner = outer - 2 * wall
        inertia, weight = pi * (outer**4 - inner**4) / 64, DENSITY * step * pi * (outer**2 - inner**2) / 4
        moment = LOAD * (LENGTH - middle)
        turn = moment / (YOUNG * inertia) * step
        drop = (slope + turn / 2) * step
        mass += weight
        stress = max(stress, moment * outer / 2 / inertia)
        swinging += weight * (deflection + drop / 2) ** 2
        slope, deflection = slope + turn, deflection + drop
    return {
        "mass": mass * 1e6,
        "stress": stress,
        "frequency": sqrt(LOAD * deflection / (swinging + CAMERA * deflection**2)) / (2 * pi),
        "slenderness": max(root, tip) / wall,  # a thinner wall would dent
        "deflection": deflection,
    }


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:  # noqa: PTH123 (pathlib would slow every start)
        design = json.load(file)
    outputs = solve(design["root diameter"], design["tip diameter"], design["wall"])
    with open(sys.argv[2], "w", encoding="utf-8") as file:  # noqa: PTH123
        json.dump(outputs, file)
