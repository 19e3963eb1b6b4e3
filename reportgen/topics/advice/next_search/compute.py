"""The next space and the next trials of one pair, and their rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.core.variables import Variable
from reportgen.numerics.rank_model import RankModel
from reportgen.numerics.sampling import by_merit, first_of_each
from reportgen.topics.advice.next_search import extents
from reportgen.topics.advice.next_search.domains import Domain
from reportgen.topics.advice.next_search.edges import open_edges
from reportgen.topics.advice.next_search.extents import Extent
from reportgen.topics.advice.next_search.feasibility import likely_feasible
from reportgen.topics.advice.next_search.prospects import find_prospects, tried_optima
from reportgen.topics.advice.next_search.pruned import pruned_trials
from reportgen.topics.attribution import importance
from reportgen.topics.attribution.importance.compute import Importance
from reportgen.topics.attribution.importance.conditions import Conditions
from reportgen.topics.attribution.importance.effects import rounded_outwards
from reportgen.topics.convergence import trials
from reportgen.topics.sampling import is_small
from reportgen.topics.solution import robustness
from reportgen.topics.topic import Inputs, Rows, Tables, has_solution
from reportgen.warehouse.connection import Row

BATCH = 5
HELD_TRIALS = 3  # the best ones, which every range holds
HELD_CHOICES = 5  # the best trials, whose choices and listed levels all stay
LEAST_TRIALS = 3  # of a choice that is dropped
MOST_JUDGED = 400  # trials


@dataclass(frozen=True)
class NextSearch:
    space: Mapping[int, Extent]
    conditions: Conditions
    probes: Floats  # (trials, variables) the best trial, moved past each open edge
    batch: Floats


def applies(inputs: Inputs) -> bool:
    """Where nothing is known to matter, no part of the space is known to be better."""
    return (
        has_solution(inputs)
        and is_small(inputs.subject)
        and bool(inputs.result(importance.TOPIC).weights.named)
    )


def compute(inputs: Inputs) -> NextSearch:
    """Its space is empty where everything has been tried, or a range has no end to draw up to."""
    subject, weighed = inputs.subject, inputs.result(importance.TOPIC)
    x, cost, is_pruned = _ranked(inputs, weighed)
    best, conditions = x[0], weighed.conditions
    domains = {
        j: Domain.of(variable, x[:, j])
        for j, variable in enumerate(subject.variables)
        if weighed.standings.get(j) != "result"
        and variable.name not in subject.contexts
        and not np.isnan(x[:, j]).all()
    }
    if any(domain.is_boundless for domain in domains.values()):
        return NextSearch({}, {}, x[:0], x[:0])
    x = np.where(np.isin(np.arange(len(best)), list(domains)), x, best)  # nobody chooses the rest
    model = RankModel(subject.encoding, x, cost)
    prospects, edges = (
        find_prospects(model, x, domains, conditions),
        open_edges(weighed, domains, x[is_pruned]),
    )
    if not prospects and not edges:
        return NextSearch({}, {}, x[:0], x[:0])
    optima = prospects.optima if prospects else tried_optima(model, x)
    space, sound = {}, x[np.isfinite(cost) & ~is_pruned]
    built = inputs.result(robustness.TOPIC)
    robust = np.array([built.robust.x], np.float64) if built and built.robust else x[:0]
    for j, domain in domains.items():
        if j not in model.columns or weighed.standings.get(j) == "idle":
            space[j] = extents.whole(domain)
        elif subject.encoding.is_discrete[j]:
            protected = np.r_[_protected(j, domain, x, model), sound[:HELD_CHOICES, j], robust[:, j]]
            space[j] = extents.likely_choices(domain, optima[:, j], protected)
        else:
            held = HELD_CHOICES if domain.is_listed else HELD_TRIALS
            space[j] = extents.likely_range(domain, optima[:, j], np.r_[sound[:held, j], robust[:, j]])
    space |= _clear_of_penalty(space, weighed, sound, subject.variables)
    probes = np.repeat(best[None], min(len(edges), BATCH // 2), axis=0)
    for n, (j, (edge, bound)) in enumerate(edges.items()):
        space[j] = extents.widened(space[j], domains[j], edge, bound)
        probes[n : n + 1, j] = bound
    for child, condition in conditions.items():  # parents come first
        parent = space.get(condition.parent)
        is_off = parent is None or not parent.holds(np.array(condition.values)).any()
        if is_off and condition.parent in domains:
            space.pop(child, None)
    batch, untried = x[:0], np.vstack([probes, prospects.x]) if prospects else probes
    is_probed, is_likely = np.split(likely_feasible(subject, untried), [len(probes)])
    probes = probes[is_probed]
    if prospects:
        inside = np.all([extent.holds(prospects.x[:, j]) for j, extent in space.items()], axis=0)
        batch = prospects.batch(inside & is_likely, BATCH - len(probes), _places(prospects.x, space, domains))
    return NextSearch(space, {j: c for j, c in conditions.items() if c.parent in space}, probes, batch)


def _places(x: Floats, space: Mapping[int, Extent], domains: Mapping[int, Domain]) -> Floats:
    """In widths of the next space. Any two listed values are a whole width apart."""
    columns = []
    for j, extent in space.items():
        width = np.ptp(domains[j].scaled(np.array([extent.low, extent.high]))) or 1.0
        columns.append(x[:, j] if extent.values else domains[j].scaled(x[:, j]) / width)
    return np.column_stack(columns)


def _ranked(inputs: Inputs, weighed: Importance) -> tuple[Floats, Floats, Bools]:
    """The distinct trials, best first, their places, and which were pruned. Those follow all that finished.

    Trials that failed, or were infeasible or penalised, have the place infinity.
    """
    sample, penalty = weighed.sample, inputs.result(trials.TOPIC).penalty
    x = np.vstack([sample.x, sample.failed_x, *([penalty.x] if penalty else [])])
    cost = np.r_[np.where(sample.is_feasible, sample.cost, np.inf), np.full(len(x) - len(sample.x), np.inf)]
    places = np.where(np.isfinite(cost), np.unique(cost, return_inverse=True)[1], np.inf)
    pruned, behind = pruned_trials(inputs.subject, x)
    x, cost = np.vstack([x, pruned]), np.r_[places, len(places) + behind]
    order = by_merit(x, cost)
    order = order[np.sort(first_of_each(x[order]))]
    return x[order], cost[order], order >= len(places)


def _protected(j: int, domain: Domain, x: Floats, model: RankModel) -> Floats:
    """The choices that were tried seldom, or only when the other settings were poor."""
    assert domain.levels is not None
    applying = x[~np.isnan(x[:, j])]
    applying = applying[:: 1 + len(applying) // MOST_JUDGED]
    alike = applying.copy()
    alike[:, j] = applying[0, j]
    promise = model.predict(alike)[0]
    fair = applying[promise <= np.median(promise) + 1e-9, j]
    counts = (x[:, j, None] == domain.levels).sum(axis=0)
    return np.asarray(domain.levels[(counts < LEAST_TRIALS) | ~np.isin(domain.levels, fair)])


def _clear_of_penalty(
    space: Mapping[int, Extent], weighed: Importance, sound: Floats, variables: Sequence[Variable]
) -> dict[int, Extent]:
    """A model blurs the cliff at which a penalty begins."""
    region = weighed.region
    if not region or region.variable not in space or region.side == "among":
        return {}
    old, column, (limit,) = space[region.variable], sound[:, region.variable], region.values
    is_above = region.side == "above"
    clear = column[column <= limit] if is_above else column[column >= limit]
    if not len(clear) or not old.low < limit < old.high or clear[0] != column[0]:
        return {}
    last = float(clear.max() if is_above else clear.min())
    if variables[region.variable].is_continuous:
        ends = rounded_outwards(float(clear.min()), float(clear.max()), variables[region.variable])
        last = min(ends[1], limit) if is_above else max(ends[0], limit)
    low, high = (min(old.low, last), last) if is_above else (last, max(old.high, last))
    values = tuple(value for value in old.values if low <= value <= high)
    return {region.variable: replace(old, action="narrow", low=low, high=high, values=values)}


def _space_rows(search: NextSearch, inputs: Inputs) -> Iterator[Row]:
    for j, extent in search.space.items():
        variable = inputs.subject.variables[j]
        row: Row = {"variable": variable.name, "action": extent.action}
        if variable.choices:
            row["choices"] = [variable.choices[int(index)] for index in extent.values]
        else:
            row |= {"low": extent.low, "high": extent.high}
            row["choices"] = [str(int(value)) for value in extent.values] or None
        if condition := search.conditions.get(j):
            row |= {"parent": inputs.subject.labels[condition.parent], "parent_values": condition.values}
        yield row


def tables(search: NextSearch, inputs: Inputs) -> Tables:
    yield Rows("next_space", _space_rows(search, inputs))
    chosen = np.isin(np.arange(len(inputs.subject.variables)), list(search.space))
    yield Rows(
        "next_trials",
        (
            {
                "position": n + 1,
                "x": [None if np.isnan(value) else value for value in np.where(chosen, x, np.nan).tolist()],
                "reason": "edge" if n < len(search.probes) else "improvement",
            }
            for n, x in enumerate([*search.probes, *search.batch])
        ),
    )
