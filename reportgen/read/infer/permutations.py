"""Decides whether a pair's solutions are permutations, and recodes them as their items' indices."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.shell import command_line
from reportgen.core.variables import LEAST_ITEMS, MAX_ITEMS, Variable, is_permutation, places
from reportgen.read.logs import Log, Trace
from reportgen.read.orders import CLOSED, asked_for, families, fault, is_refused
from reportgen.read.phrases import natural, number_label, quoted, shortlist, were
from reportgen.read.tools import lookup

_SAMPLE = 1000
_LEAST_ROWS = 10
_NEARLY_ALL, _MOST_DISTINCT = 0.9, 0.8  # of the rows, and of the distinct ones
_BY_CHANCE = 1e-3
_PLAIN = "read them as separate variables with --permutation none (in Python, permutation='none')"


@dataclass(frozen=True)
class _Order:
    name: str
    titles: list[str]
    columns: list[int]
    items: list[str]
    is_closed: bool


def decide_permutation(
    logs: Sequence[Log], titles: Sequence[str], options: ReadOptions, where: str, notes: list[str]
) -> tuple[Variable, ...]:
    """The places of the permutation, if there is one; the traces then hold only those."""
    declared = logs[0].declared or ()
    if is_refused(options):
        for log in logs:
            log.declared = log.declared and tuple(
                replace(each, kind="choice") if each.kind == "permutation" else each for each in log.declared
            )
        return ()
    if any(
        is_permutation(log.declared or ())
        and set(_labels(log, titles[0])) != set(_labels(logs[0], titles[0]))
        for log in logs
    ):
        raise InputError(f"{where}: the runs are permutations of different items. Read them separately.")
    is_stated = bool(asked_for(options)) or is_permutation(declared)
    if not is_stated and (options.choices or options.log or options.linear):
        return ()
    groups = [_stated(logs[0], titles, options)] if is_stated else _candidates(logs[0], titles)
    order = next(filter(None, (_order(logs, titles, *group, is_stated) for group in groups)), None)
    if order is None:
        return ()
    others = [title for title in titles if title not in order.titles]
    varying = [title for title in others if _varies(logs, title, titles.index(title))]
    traces = [(log, trace) for log in logs for trace in log.traces]
    coded = [_coded(log, trace, order) for log, trace in traces]
    faults = (_fault(log, trace, x, order) for (log, trace), x in zip(traces, coded, strict=True))
    first_fault = next(filter(None, faults), None)
    if (varying or first_fault) and not is_stated and (declared or options.variables):
        return ()  # the user has said what the variables are
    _check_alone(logs[0], order, varying, where)
    if first_fault:
        remedy = "Correct the row or delete it" if traces[0][1].place else "Leave that solution out"
        why = "A permutation holds each item once." if is_stated else "Nearly all others are permutations."
        raise InputError(f"{first_fault}. {why} {remedy}, or {_PLAIN}.")
    for (_, trace), x in zip(traces, coded, strict=True):
        trace.x = np.ascontiguousarray(x[:, : len(order.items)])
    notes.append(
        f"The solution in {_called(logs[0], order)} is a permutation of {len(order.items)} items: "
        f"{shortlist(order.items)}." + ("" if is_stated else " --permutation none overrules this.")
    )
    notes += [CLOSED] * order.is_closed
    if others:
        notes.append(f"{shortlist(others)} never changed, and {were(len(others))} left out.")
    return places(order.name, order.items)


def _stated(log: Log, titles: Sequence[str], options: ReadOptions) -> tuple[str, list[str]]:
    asked = asked_for(options)
    if log.ordered or is_permutation(log.declared or ()):
        own = list(log.ordered or titles)
    elif len(asked) == 1 and not lookup.matching(asked[0], titles):
        # Arrays have no columns to name, so a lone name is what to call them.
        return asked[0], families(titles).get(asked[0], list(titles))
    else:
        own = [lookup.find(name, titles, log.source, "--permutation") for name in asked]
    return _name(log, own), own


def _candidates(log: Log, titles: Sequence[str]) -> list[tuple[str, list[str]]]:
    groups = dict.fromkeys(map(tuple, [*log.lists.values(), *families(titles).values(), titles]))
    return [(_name(log, own), list(own)) for own in groups]


def _name(log: Log, own: Sequence[str]) -> str:
    named = (name for name, titles in (log.lists | families(own)).items() if set(titles) == set(own))
    name = next(named, "")
    return "place" if name in ("", "x") else name


def _called(log: Log, order: _Order) -> str:
    cell = [name for name, titles in log.lists.items() if titles == order.titles]
    return quoted(cell) if cell else f'"{order.titles[0]}" to "{order.titles[-1]}"'


def _labels(log: Log, title: str) -> Sequence[str]:
    return log.choices.get(title) or next((v.choices for v in log.declared or () if v.name == title), ())


def _written(log: Log, titles: Sequence[str], x: Floats) -> list[tuple[str, ...]]:
    """Rows as the log spells them, with "" for a blank."""
    columns = []
    for title, values in zip(titles, x.T.tolist(), strict=True):
        known = _labels(log, title)
        columns.append(["" if v != v else known[int(v)] if known else number_label(v) for v in values])
    return list(zip(*columns, strict=True))


def _order(
    logs: Sequence[Log], titles: Sequence[str], name: str, own: list[str], is_stated: bool
) -> _Order | None:
    columns = [titles.index(title) for title in own]
    step = 1 + sum(len(trace.x) for log in logs for trace in log.traces) // _SAMPLE
    rows: list[tuple[str, ...]] = []
    for log in logs:
        for trace in log.traces:
            x = trace.x[::step][:, columns]
            x = x[np.isfinite(x).any(axis=1)]
            if not is_stated and len(x) and not _may_be_orders(log, own, x):
                return None
            rows += _written(log, own, x)
    if not rows:
        return None
    is_closed = len(own) > 1 and sum(row[0] == row[-1] for row in rows) > len(rows) / 2
    size = len(own) - is_closed
    items = [item for item, _ in Counter(i for row in rows for i in set(row) if i).most_common(size)]
    items.sort(key=natural)
    if logs[0].declared and is_permutation(logs[0].declared):
        items, is_closed = list(logs[0].declared[0].choices), False
    has_words = bool(_labels(logs[0], own[0]))
    if not is_stated and not _is_convincing(rows, set(items), size, has_words):
        return None
    return _Order(name, own, columns, items, is_closed)


def _may_be_orders(log: Log, titles: Sequence[str], x: Floats) -> bool:
    """A quick way out for amounts and bits, which most logs hold."""
    if any(_labels(log, title) for title in titles):
        return True
    distinct = 1 + (np.diff(np.sort(np.nan_to_num(x), axis=1), axis=1) > 0).sum(axis=1)
    is_whole = (x == np.floor(x)).all(axis=1)
    return len(x) < _LEAST_ROWS or bool((is_whole & (distinct >= max(LEAST_ITEMS, len(titles) - 1))).any())


def _is_convincing(rows: list[tuple[str, ...]], items: set[str], size: int, has_words: bool) -> bool:
    if size < LEAST_ITEMS or len(items) < size or len(rows) < _LEAST_ROWS:
        return False
    distinct = Counter(rows)
    valid = [times for row, times in distinct.items() if set(row[:size]) == items]
    if sum(valid) < _NEARLY_ALL * len(rows) or len(valid) < max(3, _MOST_DISTINCT * len(distinct)):
        return False
    # Small integers can differ by luck; the first order only tells which they are.
    luck = math.lgamma(size + 1) - size * math.log(size)
    return has_words or (len(valid) - 1) * luck < math.log(_BY_CHANCE)


def _varies(logs: Sequence[Log], title: str, column: int) -> bool:
    seen: set[tuple[str, ...]] = set()
    for log in logs:
        for trace in log.traces:
            seen.update(_written(log, [title], np.unique(trace.x[:, column])[:2, None]))
    return len(seen - {("",)}) > 1


def _coded(log: Log, trace: Trace, order: _Order) -> Floats:
    """The items' indices, with -1 for anything else, and NaN along a row that is wholly blank."""
    x = trace.x[:, order.columns]
    is_blank = np.isnan(x).all(axis=1)
    index = {item: place for place, item in enumerate(order.items)}
    for title, values in zip(order.titles, x.T, strict=True):
        used, which = np.unique(values, return_inverse=True)
        values[:] = np.array([index.get(label, -1) for (label,) in _written(log, [title], used[:, None])])[
            which
        ]
    x[is_blank] = np.nan
    return x


def _fault(log: Log, trace: Trace, x: Floats, order: _Order) -> str | None:
    size = len(order.titles) - order.is_closed
    is_valid = (np.sort(x[:, :size], axis=1) == np.arange(size)).all(axis=1)
    is_valid &= (x[:, 0] == x[:, -1]) | (not order.is_closed)
    if not (wrong := ~is_valid & ~np.isnan(x[:, 0])).any():
        return None
    row = int(wrong.argmax())
    number = next(number for number, each in enumerate(log.traces) if each is trace)
    run = f", run {number}" if len(log.traces) > 1 else ""
    place = trace.place(row) if trace.place else f"{log.source}{run}, solution {row} (counting from 0)"
    [written] = _written(log, order.titles, trace.x[[row]][:, order.columns])
    cause = fault([item for item in written[:size] if item], order.items)
    other = "has a blank place" if "" in written else "does not end with its first item, as the others do"
    return f"{place}: the order {cause or other}"


def _check_alone(log: Log, order: _Order, varying: Sequence[str], where: str) -> None:
    subject = f"{where}: the permutation in {_called(log, order)}"
    size = len(order.titles) - order.is_closed
    if not LEAST_ITEMS <= size <= MAX_ITEMS:
        raise InputError(
            f"{subject} has {size:,} places, but {LEAST_ITEMS} to {MAX_ITEMS} can be explained. Name all its "
            f"columns and no others with --permutation, or {_PLAIN}."
        )
    if varying:
        column = {title: name for name, titles in log.lists.items() for title in titles} | log.columns
        named = list(dict.fromkeys(column.get(title, title) for title in varying))
        raise InputError(
            f"{subject} cannot be explained together with other variables, and {quoted(named)} "
            f"{'varies' if len(named) == 1 else 'vary'} too. Explain the order alone with "
            f"--ignore {command_line([','.join(named)])}, or {_PLAIN}."
        )
    if log.objectives:
        raise InputError(
            f"{subject} cannot have several objectives. Explain one with --fitness, weigh them into one, or "
            f"{_PLAIN}."
        )
