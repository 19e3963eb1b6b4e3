"""Groups first, then directions within a group that holds every variable, then scales."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.magnitude import rescaled
from reportgen.topics.attribution import credit
from reportgen.topics.attribution.credit.spans import spans
from reportgen.topics.attribution.parts.directions import PROFILE, Directions, find_directions
from reportgen.topics.attribution.parts.ground import Ground
from reportgen.topics.attribution.parts.groups import Grouping, find_groups
from reportgen.topics.attribution.parts.scales import Scales, find_scales
from reportgen.topics.solution import settling
from reportgen.topics.topic import Grid, Inputs, Rows, Tables, interval
from reportgen.warehouse.connection import Row

MOST_RUNS = 100
QUIET = 1e-3  # noise, as a share of the gain, beyond which gradients mean nothing


@dataclass(frozen=True)
class Parts:
    ground: Ground
    grouping: Grouping | None
    directions: Directions | None
    scales: Scales | None


def applies(inputs: Inputs) -> bool:
    """Only an objective that gives the recorded values again can tell."""
    whole, settled = inputs.result(credit.TOPIC), inputs.result(settling.TOPIC)
    if not (inputs.meter and whole and settled and settled.is_trusted):
        return False
    return whole.whole.method == "objective" and whole.whole.verdict.kind != "unclear"


def compute(inputs: Inputs) -> Parts | None:
    assert inputs.meter
    whole, *_ = spans(inputs.summaries.runs, inputs.subject.settings.thresholds)
    ends, gains = whole.ends[:MOST_RUNS], (whole.costs[:, 0] - whole.costs[:, 1])[:MOST_RUNS]
    if np.isnan(ends).any():
        return None
    ground = Ground(inputs, inputs.meter, ends, gains, inputs.result(settling.TOPIC).noise)
    grouping = find_groups(ground)
    is_separable = grouping is not None and not grouping.interacts
    is_quiet = ground.noise <= QUIET * np.median(gains)
    directions = find_directions(ground) if is_quiet and not is_separable else None
    return Parts(ground, grouping, directions, find_scales(ground))


def plain_weights(axis: Floats, ground: Ground) -> Floats:
    """On the variables in their own units, or their logarithms."""
    weights = rescaled(axis / ground.inputs.summaries.width[ground.is_real])
    return np.asarray(weights / np.linalg.norm(weights))


def tables(parts: Parts | None, inputs: Inputs) -> Tables:
    if parts is None:
        return
    subject, grouping, directions, scales = inputs.subject, parts.grouping, parts.directions, parts.scales
    rows: list[Row] = []
    if grouping and grouping.is_split:
        for members, share in zip(grouping.groups, grouping.shares or (), strict=True):
            rows.append(
                {"kind": "group", "variables": subject.names(members), "named": len(members) > 1}
                | interval("share", share)
            )
    if directions and directions.named:
        names = subject.names(np.flatnonzero(parts.ground.is_real))
        shares = np.diff([share.value for share in directions.recovered], prepend=0)
        for axis, added in zip(directions.axes, shares.tolist(), strict=True):
            weights = plain_weights(axis, parts.ground).tolist()
            rows.append(
                {"kind": "direction", "variables": names, "weights": weights, "share": added, "named": True}
                | {"scaled_weights": axis.tolist()}
            )
        if directions.profile is not None:
            yield Grid("direction_profile", {"step": PROFILE, "fitness": subject.sign * directions.profile})
    yield Rows("parts", (row | {"position": n} for n, row in enumerate(rows, 1)))
    if grouping and (grouping.is_split or grouping.is_chain):
        one, other = np.nonzero(grouping.strengths)
        columns = {"variable": subject.labels[one], "other": subject.labels[other]}
        yield Grid("couplings", columns | {"strength": grouping.strengths[one, other]})
    if scales:
        yield Rows(
            "scales",
            [interval("coarse_share", scales.coarse) | {"runs": scales.runs, "crossed": scales.crossed}],
        )
        yield Rows(
            "blurs", ({"blur": blur} | interval("share", share) for blur, share in scales.survives.items())
        )
