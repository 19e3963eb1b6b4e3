"""An `[[algorithms]]` entry with a `grid` stands for every combination of those settings."""

import dataclasses
import itertools
import math
from pathlib import Path

from reportgen.core.fields import Fields
from reportgen.core.study import AlgorithmSpec
from reportgen.core.words import label
from reportgen.study.algorithms import read_algorithm, with_settings

MOST_CELLS = 256


def expand(entry: Fields, folder: Path) -> list[AlgorithmSpec]:
    base, grid = read_algorithm(entry, folder), entry.table("grid")
    if "grid" not in entry:
        return [base]
    levels = {key: grid.items(key) for key in grid.values}
    if not levels:
        raise grid.error("it is empty. List values for a setting, as in grid = { CR = [0.1, 0.9] }.")
    for key, values in levels.items():
        if not all(isinstance(value, str | int | float) for value in values) or len(set(values)) < len(
            values
        ):
            raise grid.error(f"{key!r} must list distinct numbers, words or true and false, not {values!r}.")
        if key in entry or key in entry.table("options"):
            raise grid.error(f"{key!r} is also set for the whole entry. Remove one of the two.")
    if (size := math.prod(map(len, levels.values()))) > MOST_CELLS:
        raise grid.error(f"it has {size:,} combinations, and the limit is {MOST_CELLS}. List fewer values.")
    name = base.name
    if "name" not in entry and "selection" in levels:
        name = name.removesuffix(f"-{base.options.get('selection')}")
    cells = (dict(zip(levels, values, strict=True)) for values in itertools.product(*levels.values()))
    return [
        dataclasses.replace(
            read_algorithm(Fields(with_settings(entry.values, cell), grid.place), folder),
            name=" ".join([name, *(f"{key}={label(value)}" for key, value in cell.items())]),
            grid=name,
            cell=cell,
        )
        for cell in cells
    ]
