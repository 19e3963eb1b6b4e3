"""The designs that fit on a page, in the order in which limits would need them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import moocore
import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.numerics.fronts import evenly
from reportgen.topics.objective_space import FEW_OBJECTIVES
from reportgen.topics.solution.shortlist.catalogue import Catalogue

MOST_DESIGNS = 10_000
MOST_VALUES = 80_000  # about 1.5 MB of a page
LEAST_DESIGNS = 50
MOST_EXTRA = 2_000  # for limits on numbers that are not objectives
MOST_GROUPS = 500
COMPARED, COMPARED_OF_MANY = 300_000, 20_000  # rows times columns
MOST_OF_MANY = 20_000  # designs that are compared beyond three objectives, where that takes quadratic time

# For which limits the best design is sure to be there: any; those that cut off an objective's worse side,
# and any on choices; only the former; or none.
Reach = Literal["all", "choices", "front", "thinned"]
REACHES: tuple[Reach, ...] = ("all", "choices", "front", "thinned")


@dataclass(frozen=True)
class Selection:
    designs: Catalogue  # in the order of their objectives
    on_front: Bools
    reach: Reach


def undominated(costs: Floats) -> Ints:
    """Designs that tie are all kept, since their other columns differ."""
    if costs.shape[1] == 1 or not len(costs):
        return np.flatnonzero(costs[:, 0] == costs.min(initial=np.inf))
    return np.flatnonzero(moocore.is_nondominated(costs, keep_weakly=True))


def _spread(costs: Floats, most: int) -> Ints:
    return evenly(costs, most) if costs.shape[1] > 1 else np.arange(len(costs))[:most]


def _fronts_by_choice(costs: Floats, choices: Floats) -> Ints | None:
    """The front of each combination of choices; None if there are too many."""
    group = np.zeros(len(costs), np.intp)
    for column in np.nan_to_num(choices, nan=-1).T.astype(np.intp) + 1:
        group = np.unique(group * (column.max() + 1) + column, return_inverse=True)[1]
        if group.max() >= MOST_GROUPS:
            return None
    members = (np.flatnonzero(group == each) for each in range(group.max() + 1))
    return np.concatenate([rows[undominated(costs[rows])] for rows in members])


def _fronts_by_number(costs: Floats, numbers: Floats, most: int) -> Ints:
    """The best design under a limit on a column is on the front that has it as a further objective."""
    columns = [sign * column for column in numbers.T for sign in (1, -1)][:most]
    compared = COMPARED if costs.shape[1] < FEW_OBJECTIVES else COMPARED_OF_MANY
    sample = np.arange(0, len(costs), 1 + len(costs) * len(columns) // compared)
    found = [np.empty(0, np.intp)]
    for column in columns:
        rows = sample[np.isfinite(column[sample])]
        wider = np.column_stack([costs[rows], column[rows]])
        own = undominated(wider)
        found.append(rows[own[evenly(wider[own], most // len(columns))]])
    return np.concatenate(found)[:most]


def select(
    designs: Catalogue, signs: Floats, is_choice: Sequence[bool], values: int = MOST_VALUES
) -> Selection:
    if not len(designs):
        return Selection(designs, np.zeros(0, bool), "all")
    width = len(signs) + designs.results.shape[1] + designs.x.shape[1]
    room, reach = max(LEAST_DESIGNS, min(MOST_DESIGNS, values // width)), REACHES[0]
    if is_cut := len(signs) > FEW_OBJECTIVES and len(designs) > MOST_OF_MANY:
        latest = np.argsort(designs.trial, kind="stable")[-MOST_OF_MANY:]
        designs = designs.only(np.union1d(latest, (signs * designs.objectives).argmin(axis=0)))
    costs = signs * designs.objectives
    kept: Ints = np.arange(len(designs))
    front, choices = undominated(costs), np.array(is_choice, bool)
    if len(front) > room:
        kept, reach = front[_spread(costs[front], room)], "thinned"
    elif len(designs) > room:
        kept, reach = front, "front"
        if choices.any() and (wider := _fronts_by_choice(costs, designs.x[:, choices])) is not None:
            if len(wider) <= room:
                kept, reach = wider, "choices"
            else:
                others = np.setdiff1d(wider, front)
                places = np.linspace(0, len(others) - 1, (room - len(front)) // 2).astype(np.intp)
                kept = np.union1d(front, others[places])
        numbers = np.column_stack([designs.results, designs.x[:, ~choices]])
        kept = np.union1d(kept, _fronts_by_number(costs, numbers, min(MOST_EXTRA, room - len(kept))))
    kept = kept[np.lexsort((*designs.x[kept].T, *costs[kept].T[::-1]))]
    return Selection(designs.only(kept), np.isin(kept, front), "thinned" if is_cut else reach)
