"""Results that stand side by side, one for each fold or repeat, and whose mean is the fitness."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.infer import meanings
from reportgen.read.infer.shapes import Shape
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import quoted
from reportgen.read.tools import lookup

_NUMBERED = re.compile(r"(?i)(?<![a-z])(cv|fold|cvfold|split|run|seed|rep|repeat|replicate)[\W_]?\d+")
_MOST_DECIMALS = 8


def averaged_groups(table: Table, titles: Sequence[str]) -> dict[str, list[str]]:
    """Each column that is the mean of others such as fold1, fold2 and fold3, with those."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in titles:
        if _NUMBERED.search(name) and name not in table.stated.settings:
            groups[_NUMBERED.sub(r"\1#", name, count=1)].append(name)
    found: dict[str, list[str]] = {}
    for group in (group for group in groups.values() if len(group) > 1):
        found |= dict.fromkeys(_means_of(table, group), group)
    return found


def side_by_side(table: Table, options: ReadOptions) -> list[str]:
    """The columns that --repeats names, if they are results. Otherwise they tell repeats apart."""
    given = list(
        dict.fromkeys(lookup.find(n, table.titles, table.source, "--repeats") for n in options.repeats)
    )
    is_series = len(given) > 1 and len({re.sub(r"\d+", "#", name) for name in given}) == 1
    results = [name for name in given if is_series or not _is_label(table, name, len(given) == 1)]
    if results and (len(results) < len(given) or len(given) == 1):
        raise InputError(
            f'{table.source}: "{results[0]}" looks like a result. Give --repeats either the columns that '
            "tell repeats apart, such as a seed, or two or more results that stand side by side."
        )
    if empty := [name for name in results if not np.isfinite(table.numbers_in(name)).any()]:
        raise InputError(f'{table.source}: "{empty[0]}" holds no numbers. Take it out of --repeats.')
    return results


def with_their_mean(table: Table, group: Sequence[str], options: ReadOptions) -> ReadOptions:
    """Makes the mean of the repeats the fitness, and adds a column for it if there is none."""
    means = _means_of(table, group)
    if options.objectives or (options.fitness and not lookup.matching(options.fitness, means)):
        flag = "--objectives" if options.objectives else "--fitness"
        raise InputError(
            f"{table.source}: the fitness is the mean of {quoted(group)}, which --repeats names. "
            f"Leave {flag} out, or --repeats."
        )
    if not means:
        stem = re.sub(r"\d+$", "", _NUMBERED.sub("", group[0])).strip(" _-.")
        is_shared = all(stem in name for name in group)
        title = stem if stem and is_shared else "result"
        means = [f"mean {title}" if title in table.columns else title]
        table.set_numbers(means[0], _mean(table, group))
        table.notes.append(f'"{means[0]}" is the mean of {quoted(group)}.')
    return replace(options, fitness=options.fitness or means[0])


def _is_label(table: Table, name: str, is_alone: bool) -> bool:
    shape = Shape.of(table.scalar(name))
    is_named = (names.REPEAT | names.RUN[0] | names.RUN[1]).intersection(meanings.split(name))
    return shape.is_text or bool(
        (shape.known % 1 == 0).all() and (is_alone or is_named or (shape.is_even and shape.has_few_levels))
    )


def _mean(table: Table, group: Sequence[str]) -> Floats:
    """Of those that were measured."""
    values = np.ma.masked_invalid([table.numbers_in(name) for name in group])
    return np.asarray(values.mean(axis=0).filled(np.nan))


def _means_of(table: Table, group: Sequence[str]) -> list[str]:
    mean, rounding = _mean(table, group), min(_rounding(table.numbers_in(name)) for name in group)

    def is_mean(values: Floats) -> bool:
        rows = np.isfinite(values)
        if not rows.any() or not np.ptp(values[rows]):
            return False
        # Whole numbers may be exact, and must not pass for a rounded mean by chance.
        slack = min(rounding + _rounding(values), float(np.ptp(values[rows])) / 10)
        return bool(np.allclose(values[rows], mean[rows], rtol=1e-6, atol=slack))

    others = (name for name in table.columns if name not in (*group, *table.stated.settings))
    return [name for name in others if is_mean(table.numbers_in(name))]


def _rounding(values: Floats) -> float:
    """Half a unit in the last decimal that was written."""
    known = values[np.abs(values) < 2**53]
    decimals = (d for d in range(_MOST_DECIMALS) if np.allclose(known.round(d), known, rtol=1e-12, atol=0))
    return 0.5 * 10.0 ** -next(decimals, np.inf)
