"""The rivals' fronts on one scale: that of the front which all their runs make together."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.fronts import REFERENCE, evenly, hypervolume
from reportgen.numerics.magnitude import held_ratio
from reportgen.topics.objective_space import FEW_OBJECTIVES, joint_rows
from reportgen.topics.topic import ProblemInputs
from reportgen.warehouse.connection import Row

MOST_POINTS_OF_MANY = 1_000


@dataclass(frozen=True)
class Arena:
    signs: Floats
    ideal: Floats
    scale: Floats
    joint: Floats  # on that scale, like the fronts
    fronts: dict[str, dict[int, Floats]]  # by algorithm and run; empty for a run that was never feasible

    @classmethod
    def of(cls, inputs: ProblemInputs) -> "Arena | None":
        rows = inputs.rows(
            f"""SELECT algorithm, run, flatten(list(objectives ORDER BY objectives)) AS front
            FROM runs LEFT JOIN front USING (algorithm, problem, run)
            WHERE {inputs.where} GROUP BY ALL ORDER BY ALL"""
        )
        return cls.of_fronts(rows, inputs.rivals[0]["maximised"])

    @classmethod
    def of_fronts(cls, rows: list[Row], maximised: list[bool]) -> "Arena | None":
        """Each row has an `algorithm`, a `run` and its flattened `front`."""
        signs = np.where(maximised, -1.0, 1.0)
        costs = [signs * np.reshape(row["front"] or [], (-1, len(signs))) for row in rows]
        if not len(pooled := np.concatenate(costs)):
            return None
        joint = pooled[joint_rows(pooled)]
        ideal, extent = joint.min(axis=0), np.ptp(joint, axis=0)
        # A front of one point has no extent, so the runs are measured against the worst of them.
        scale = np.where(extent > 0, extent, np.where(np.ptp(pooled, axis=0) > 0, np.ptp(pooled, axis=0), 1))
        fronts: dict[str, dict[int, Floats]] = {}
        for row, front in zip(rows, costs, strict=True):
            fronts.setdefault(row["algorithm"], {})[row["run"]] = held_ratio(front - ideal, scale)
        if len(signs) > FEW_OBJECTIVES:
            joint = joint[evenly(joint, MOST_POINTS_OF_MANY)]
        return cls(signs, ideal, scale, (joint - ideal) / scale, fronts)

    def plain(self, unit: Floats) -> Floats:
        """In the user's own units and signs."""
        return np.asarray(self.signs * (self.ideal + unit * self.scale))

    @property
    def reference(self) -> Floats:
        return self.plain(np.full(len(self.signs), REFERENCE))

    def volumes(self) -> dict[str, Floats]:
        return {name: np.array([hypervolume(f) for f in runs.values()]) for name, runs in self.fronts.items()}
