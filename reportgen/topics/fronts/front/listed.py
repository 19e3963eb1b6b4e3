"""The front as its page lists it. Whatever is said of its designs is measured on these."""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.sampling import first_of_each
from reportgen.topics.objective_space import Front, ObjectiveSpace
from reportgen.topics.solution import shortlist
from reportgen.topics.solution.shortlist.catalogue import Catalogue
from reportgen.topics.topic import Inputs


def listed(space: ObjectiveSpace, inputs: Inputs) -> Front:
    """The joint front is thinned, and would hide designs that break a rule or fill a gap."""
    assert space.joint
    offered = inputs.result(shortlist.TOPIC)
    if not offered or not offered.on_front.any():
        return space.joint
    designs = offered.designs.only(offered.on_front)
    constraints = _constraints(designs, space.joint.constraints.shape[1], inputs)
    return Front(designs.run, designs.x, designs.objectives, constraints)


def _constraints(designs: Catalogue, count: int, inputs: Inputs) -> Floats:
    found = np.full((len(designs), count), np.nan)
    places = {x.tobytes(): row for row, x in enumerate(designs.x)}
    for run in inputs.subject.runs if count else ():
        if run.constraints is not None and run.constraints.shape[1] == count:
            for row in np.flatnonzero(np.isin(run.trial_numbers, designs.trial[designs.run == run.number])):
                if (place := places.get(run.x[row].astype(np.float64).tobytes())) is not None:
                    found[place] = run.constraints[row]
    return found


def compromises(front: Front, space: ObjectiveSpace) -> Front:
    """Without ties, and the far designs that stay undominated by a hair."""
    assert space.joint
    rows = first_of_each(front.values + 0.0)
    rows = rows[(space.unit(front.values[rows]) <= 1 + 1e-9).all(axis=1)]
    return front.only(rows) if len(rows) > 1 and not space.is_point else space.joint
