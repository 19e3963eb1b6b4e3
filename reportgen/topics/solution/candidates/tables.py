"""The rows of noise and candidates."""

import numpy as np

from reportgen.topics.solution.candidates.compute import Candidates
from reportgen.topics.topic import Inputs, Rows, Tables
from reportgen.warehouse.connection import Row

RANKED = 20
MOST_ROWS = 600
MOST_TESTS = 100


def typical_sd(found: Candidates) -> float:
    assert found.noisy
    measured, sd = found.designs.measured, found.noisy.sd
    if not sd.any():  # only the constraints are noisy
        return 0.0
    if measured and found.noisy.source == "repeats":
        sd = found.designs.spread
        return float(sd.max() * np.sqrt(np.average((sd / sd.max()) ** 2, weights=found.designs.count - 1)))
    return float(sd.max() * np.sqrt(np.mean((sd / sd.max()) ** 2)))


def fresh(found: Candidates, design: int, sign: float) -> Row:
    """What to expect of a design, as fitness."""
    if (estimates := found.estimates) and design in estimates.designs:
        place = estimates.place(design)
        low, high = sorted([sign * estimates.low[place], sign * estimates.high[place]])
        return {
            "expected": float(np.clip(sign * estimates.expected[place], low, high)),
            "low": low,
            "high": high,
        }
    known = sign * found.designs.cost[design] if found.designs.is_exact else None
    return dict.fromkeys(("expected", "low", "high"), known)


def tables(found: Candidates, inputs: Inputs) -> Tables:
    subject, designs, noisy, sign = inputs.subject, found.designs, found.noisy, inputs.subject.sign
    if noisy:
        own = noisy.sd[noisy.place(found.recommended)]
        yield Rows("noise", [{"source": noisy.source, "sd": typical_sd(found), "recommended_sd": own}])
    feasible = np.flatnonzero(designs.is_feasible)
    shown = {*feasible[:RANKED].tolist(), *found.tied[:MOST_ROWS].tolist()}
    if found.baseline is not None:
        shown.add(found.baseline)
    if noisy:
        shown |= set(np.intersect1d(noisy.designs, feasible)[:MOST_ROWS].tolist())
    costs, rows = designs.mean_result(subject.cost) if subject.cost else None, []
    for design in sorted(shown, key=lambda design: (design != found.recommended, design)):
        tests = designs.tests.cost[designs.design_of == design][:MOST_TESTS]
        if noisy and noisy.source == "folds" and designs.folds is not None:
            tests = designs.folds[design][np.isfinite(designs.folds[design])]
        place = int(np.searchsorted(feasible, design)) + 1 + (design < found.recommended)
        rank = 1 if design == found.recommended else place if designs.is_feasible[design] else None
        rows.append(
            {
                "run": int(designs.first.run[design]),
                "trial": int(designs.first.trial[design]),
                "rank": rank,
                "x": designs.x[design].tolist(),
                "repeats": int(designs.count[design]),
                "observed": sign * designs.cost[design],
                "spread": designs.spread[design] if designs.count[design] > 1 else None,
                "tests": (sign * tests).tolist(),
                "tied": design in found.tied,
                "recommended": design == found.recommended,
                "cost": None if costs is None else costs[design],
                "baseline": design == found.baseline,
            }
            | fresh(found, design, sign)
        )
    yield Rows("candidates", rows)
