"""Classic design problems, with their bounds and their published optima. Each takes a row per solution."""

import numpy as np
from beam_in_shares import beam_cost, beam_limits


def vessel_cost(x):
    shell, head, radius, length = x.T
    return (
        0.6224 * shell * radius * length
        + 1.7781 * head * radius**2
        + shell**2 * (3.1661 * length + 19.84 * radius)
    )


def vessel_limits(x):
    shell, head, radius, length = x.T
    volume = np.pi * radius**2 * (length + 4 / 3 * radius)
    return np.column_stack(
        [0.0193 * radius - shell, 0.00954 * radius - head, 1_296_000 - volume, length - 240]
    )


def reducer_weight(x):
    face, module, teeth, span1, span2, shaft1, shaft2 = x.T
    return (
        0.7854 * face * module**2 * (3.3333 * teeth**2 + 14.9334 * teeth - 43.0934)
        - 1.508 * face * (shaft1**2 + shaft2**2)
        + 7.4777 * (shaft1**3 + shaft2**3)
        + 0.7854 * (span1 * shaft1**2 + span2 * shaft2**2)
    )


def reducer_limits(x):
    face, module, teeth, span1, span2, shaft1, shaft2 = x.T
    pitch = module * teeth
    ratios = [
        27 / (face * module * pitch),
        397.5 / (face * pitch**2),
        1.93 * span1**3 / (pitch * shaft1**4),
        1.93 * span2**3 / (pitch * shaft2**4),
        np.sqrt((745 * span1 / pitch) ** 2 + 16.9e6) / (110 * shaft1**3),
        np.sqrt((745 * span2 / pitch) ** 2 + 157.5e6) / (85 * shaft2**3),
        pitch / 40,
        5 * module / face,
        face / (12 * module),
        (1.5 * shaft1 + 1.9) / span1,
        (1.1 * shaft2 + 1.9) / span2,
    ]
    return np.column_stack(ratios) - 1


DESIGNS = {
    "welded beam": (beam_cost, beam_limits, [(0.125, 2), (0.1, 10), (0.1, 10), (0.1, 2)], 1.7249),
    "pressure vessel": (vessel_cost, vessel_limits, [(0.0625, 6.1875)] * 2 + [(10, 200)] * 2, 5885.3),
    "speed reducer": (
        reducer_weight,
        reducer_limits,
        [(2.6, 3.6), (0.7, 0.8), (17, 28), (7.3, 8.3), (7.3, 8.3), (2.9, 3.9), (5, 5.5)],
        2994.47,
    ),
}
