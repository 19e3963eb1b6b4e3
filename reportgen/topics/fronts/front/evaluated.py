"""The objective's values on the front's own scale."""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.topics.objective_space import ObjectiveSpace
from reportgen.topics.topic import Inputs


def unit_values(x: Floats, space: ObjectiveSpace, inputs: Inputs) -> Floats:
    """(rows, objectives + constraints), from the objective."""
    assert inputs.meter
    values, count = inputs.meter.values(x), len(space.signs)
    return np.column_stack([space.unit(values[:, :count]), values[:, count:]])
