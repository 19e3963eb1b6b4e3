"""The F test of one column's effect, among rows that are compared only within their blocks."""

from collections.abc import Sequence

import numpy as np
import scipy

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.numerics.sampling import ranks

FEW_LEVELS = 8


def has_levels(column: Floats, is_choice: bool) -> bool:
    return is_choice or len(np.unique(column)) <= FEW_LEVELS


def effect_terms(column: Floats, is_choice: bool) -> Floats:
    """(rows, terms) one for each level, or else a cubic in the ranks. A blank is a value."""
    known = np.nan_to_num(column, nan=np.inf)
    if has_levels(column, is_choice):
        return np.asarray(known[:, None] == np.unique(known)[: FEW_LEVELS**2], np.float64)
    return (2 * ranks(known) / len(known) - 1)[:, None] ** np.arange(1, 4)


def block_means(values: Floats, block: Ints) -> Floats:
    """(rows, columns) each row's block's."""
    sums = np.zeros((block.max() + 1, values.shape[1]))
    np.add.at(sums, block, values)
    return np.asarray((sums / np.bincount(block)[:, None])[block])


def effect_p(
    x: Floats,
    y: Floats,
    block: Ints,
    is_choice: Bools,
    j: int,
    held: Sequence[int],
    turning: Sequence[int] = (),
) -> float:
    """Beside the effects of the `held` columns, and of the `turning` ones, which differ between blocks."""
    own, *others = (effect_terms(x[:, each], is_choice[each]) for each in (j, *held))
    for each in turning:
        terms = effect_terms(x[:, each], is_choice[each])
        others += [terms * (block == one)[:, None] for one in np.unique(block)]
    target = (y - block_means(y[:, None], block)[:, 0]) / (np.ptp(y) or 1)

    def left(*more: Floats) -> tuple[float, int]:
        terms = np.hstack([np.zeros((len(y), 1)), *others, *more])
        basis, sizes, _ = np.linalg.svd(terms - block_means(terms, block), full_matrices=False)
        basis = basis[:, sizes > 1e-8]
        errors = target - basis @ (basis.T @ target)
        return max(float(errors @ errors), 1e-20), len(y) - int(block.max()) - 1 - basis.shape[1]

    before, free_before = left()
    # A slope alone is found from fewer rows than a curve is, so both are tried.
    shapes = [own] if has_levels(x[:, j], is_choice[j]) else [own[:, :1], own]
    found = [1.0]
    for after, free in map(left, shapes):
        if 0 < free < free_before:
            ratio = max(before - after, 0) / (free_before - free) / (after / free)
            found.append(len(shapes) * float(scipy.special.fdtrc(free_before - free, free, ratio)))
    return min(found)
