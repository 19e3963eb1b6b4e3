"""A plate-fin heat sink, by the textbook fin equation."""

import math

BASE, PLATE = 60, 3  # mm: the side and the thickness of the square base
POWER = 40  # W
TRANSFER = 45  # W/m²K, in a channel that is wide enough
MATERIALS = {"aluminium": (200, 2.7e-3), "copper": (390, 8.96e-3)}  # W/mK and g/mm³


def gap(fins, thickness):
    return (BASE - fins * thickness) / (fins - 1)


def simulate(x):
    fins, height, thickness, material = x
    conductivity, density = MATERIALS[material]
    transfer = TRANSFER * math.tanh(max(gap(fins, thickness), 0.01) / 2)  # narrow channels choke the flow
    decay = math.sqrt(2 * transfer / (conductivity * thickness / 1000))
    area = 2 * fins * BASE / 1000 * math.tanh(decay * height / 1000) / decay
    return {
        "mass": density * BASE * (BASE * PLATE + fins * thickness * height),
        "temperature": POWER / (transfer * area),  # above the air
        "gap": gap(fins, thickness),
        "slenderness": height / thickness,
    }
