"""A setting that holds a list of numbers is a variable for each item."""

from collections.abc import Collection, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from reportgen.read.limits import check_variables

_FEW_LISTS = 12  # so few are a choice, as among the sizes of layers


def spread_lists(
    rows: Sequence[Mapping[str, Any]], declared: Collection[str], source: str
) -> list[dict[str, Any]]:
    """The trials' settings, with `outer[0]`, `outer[1]` and so on for `outer`. Declared ones stay whole."""
    names = dict.fromkeys(name for row in rows for name in row if name not in declared)
    vectors = {name for name in names if _is_vector([row[name] for row in rows if name in row], source)}
    spread = []
    for row in rows:
        settings: dict[str, Any] = {}
        for name, value in row.items():
            if name in vectors:
                settings |= {f"{name}[{index}]": item for index, item in enumerate(value)}
            else:
                settings[name] = value
        spread.append(settings)
    return spread


def _is_vector(values: Sequence[Any], source: str) -> bool:
    if not all(isinstance(value, list | tuple) for value in values):
        return False
    if len(set(map(len, values))) > 1 or not all(isinstance(item, Real) for v in values for item in v):
        return False
    check_variables(source, len(values[0]))
    distinct = len(set(map(tuple, values)))
    has_fractions = any(not isinstance(item, Integral) for value in values for item in value)
    return distinct > _FEW_LISTS or (has_fractions and 2 * distinct > len(values))
