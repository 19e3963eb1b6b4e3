"""Rules are found on the fronts of half of the runs, and then checked on the others and by the objective."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.fronts import evenly
from reportgen.numerics.magnitude import units_of
from reportgen.numerics.stretches import LEAST_POINTS
from reportgen.topics.fronts import front as front_topic
from reportgen.topics.fronts.rules.checks import Checks, can_impose, imposed
from reportgen.topics.fronts.rules.rule import POLISHED, Finder, Rule, names_in, shares, table
from reportgen.topics.fronts.rules.statements import Stretch, stretches
from reportgen.topics.objective_space import Front, ObjectiveSpace, joined
from reportgen.topics.topic import Inputs, Rows, Tables

STATIONS, POLISHED_STATIONS, POLISHED_STATIONS_OF_MORE, CHECKED = 120, 60, 30, 60
KEEPS = 0.98  # of the hypervolume
MATTERS = 0.95
FOLLOWS = 0.6  # of a variable's variance, from its neighbours on the front
NEIGHBOURS = 3
LEAST_SPREAD = 0.01  # of the range
LEAST_RUNS, IN_EACH_THIRD = 3, 0.12  # for a variable to look free without the objective
MOST_DRAWN = 8

Role = Literal["fixed", "trades", "free"]


@dataclass(frozen=True)
class Principles:
    rules: dict[Rule, float | None]  # with the hypervolume that imposing each keeps
    roles: dict[int, Role]
    pinned: dict[int, float]  # the hypervolume that is kept with a variable at its median
    stations: Front
    control: Front  # of the other runs, if there are any
    checks: Checks | None
    is_polished: bool
    is_noisy: bool = False
    stretches: list[Stretch] = field(default_factory=list)
    stated: set[Rule] = field(default_factory=set)


def applies(inputs: Inputs) -> bool:
    space = inputs.subject.space
    return bool(space and space.joint and not space.is_point)


def _stations(fronts: Sequence[Front], space: ObjectiveSpace, most: int) -> Front:
    joint = joined(fronts, space.signs)
    return joint.only(evenly(joint.values, most))


def compute(inputs: Inputs) -> Principles:
    space = inputs.subject.space
    assert space
    fronts = list(space.fronts.values())
    stations = _stations(fronts[::2], space, STATIONS)
    control = _stations(fronts[1::2] or fronts, space, CHECKED)
    checks: Checks | None = Checks(space, inputs)
    if len(stations) < LEAST_POINTS:
        return Principles({}, {}, {}, stations, control, None, False)
    # Each check looks for a change of a thousandth of the front, which no affordable mean would show.
    is_noisy = inputs.result(front_topic.TOPIC).noise is not None
    if is_noisy or (checks and not checks.matches(control.only(evenly(control.values, 6)))):
        checks = None
    free, is_polished = checks.free(control) if checks else np.zeros(stations.x.shape[1], bool), False
    if checks:
        most = POLISHED_STATIONS if len(space.signs) == 2 else POLISHED_STATIONS_OF_MORE
        few = _stations(fronts[::2], space, most)
        if polished := checks.polished(few, reserve=2 * len(control) * len(free)):
            stations, is_polished = polished, True
    rules: dict[Rule, float | None] = {}
    for rule in Finder(stations, is_polished, inputs).rules(free):
        kept = checks.kept(control, imposed(rule, control)) if checks and can_impose(rule, control) else None
        is_exact = is_polished and rule.fit.tolerance <= POLISHED[0]
        if kept is not None and kept >= KEEPS:
            rules[rule] = kept
        elif is_exact and (kept is None or inputs.summaries.is_constrained):
            rules[rule] = None  # imposed on rough solutions, even a true rule can break a constraint
        elif kept is None and _holds(rule, control, inputs):
            rules[rule] = None
    follows = _follows(stations, stations if is_polished else control, space, inputs)
    # Under noise a search also leaves scattered what matters a little.
    if not checks and not is_noisy and len(fronts) >= LEAST_RUNS and any(rule.is_whole for rule in rules):
        ruled = [j for rule in rules if rule.kind != "constraint" for j in rule.columns]
        free = _scattered(fronts, inputs) & ~follows & ~np.isin(np.arange(len(free)), ruled)
    roles, pinned = _roles(list(rules), free, follows, control, checks, is_polished)
    told, stated = stretches(rules, stations, inputs.result(front_topic.TOPIC).listed, inputs)
    return Principles(rules, roles, pinned, stations, control, checks, is_polished, is_noisy, told, stated)


def _holds(rule: Rule, control: Front, inputs: Inputs) -> bool:
    """On solutions that were not used to find it."""
    rows, j = np.flatnonzero(rule.covers(control)), rule.columns[0]
    if len(rows) < 3:
        return False
    control, space = control.only(rows), inputs.subject.space
    assert space
    if rule.kind == "constraint":
        return bool(np.median(-control.constraints[:, j]) <= 0.1 * space.usual_slack[j])
    with np.errstate(all="ignore"):
        if can_impose(rule, control) and rule.kind != "power":
            errors = (shares(control.x, inputs) - shares(imposed(rule, control), inputs))[:, j]
        else:
            errors = np.log(table(control)[:, j] / rule.predicted(control))
    errors, allowed = np.nan_to_num(errors, nan=np.inf), rule.fit.tolerance
    return bool(abs(np.median(errors)) <= allowed and np.median(np.abs(errors)) <= 1.5 * allowed)


def _scattered(fronts: Sequence[Front], inputs: Inputs) -> Bools:
    """The real variables that stayed spread over their whole range, though the search pinned others down."""
    places = shares(np.concatenate([front.x for front in fronts]), inputs)
    thirds = np.array([(np.floor(np.minimum(3 * places, 2)) == third).mean(axis=0) for third in range(3)])
    return np.asarray(
        (thirds.min(axis=0) >= IN_EACH_THIRD) & [v.kind == "real" for v in inputs.subject.variables]
    )


def _follows(stations: Front, others: Front, space: ObjectiveSpace, inputs: Inputs) -> Bools:
    """The variables whose values can be told from the place on the front."""
    distance = np.linalg.norm(space.unit(others.values)[:, None] - space.unit(stations.values), axis=2)
    distance[(others.x[:, None] == stations.x).all(axis=2)] = np.inf
    encoding = inputs.subject.encoding
    known, true = (np.nan_to_num(encoding.columns(front.x).T) for front in (stations, others))
    units = units_of(np.vstack([known, true]))
    known, true = known / units, true / units
    guessed: Floats = known[np.argsort(distance, axis=1, kind="stable")[:, :NEIGHBOURS]].mean(axis=1)
    missed, variance = encoding.total(((true - guessed) ** 2).mean(axis=0)), encoding.total(true.var(axis=0))
    # The spread is a quantile's, so that a few stray solutions make no trend.
    spread = np.ptp(np.quantile(np.nan_to_num(shares(others.x, inputs)), [0.05, 0.95], axis=0), axis=0)
    needed = max(FOLLOWS, 1 - min(len(others), len(stations)) / 50)
    return np.asarray((missed < (1 - needed) * variance) & (spread >= LEAST_SPREAD))


def _roles(
    rules: list[Rule], free: Bools, follows: Bools, control: Front, checks: Checks | None, is_polished: bool
) -> tuple[dict[int, Role], dict[int, float]]:
    roles: dict[int, Role] = {}
    pinned = {}
    for j in range(len(free)):
        own = [rule for rule in rules if j in rule.columns and rule.kind != "constraint"]
        if free[j]:
            roles[j] = "free"
        elif any(rule.is_whole and len(rule.columns) == 1 for rule in own):
            roles[j] = "fixed"
        else:
            median = np.nanquantile(np.nan_to_num(control.x[:, j]), 0.5, method="nearest")
            x = np.where(np.arange(len(free)) == j, median, control.x)
            kept = checks.kept(control, x) if checks else None
            if kept is not None:
                pinned[j] = kept
            is_needed = is_polished and len(control) >= CHECKED / 2 and kept is not None and kept < MATTERS
            if (
                follows[j]
                or any(len(rule.columns) == 2 for rule in own)
                or (is_needed and control.values.shape[1] > 2)
            ):
                roles[j] = "trades"
    return roles, pinned


def tables(found: Principles, inputs: Inputs) -> Tables:
    labels, is_checked = inputs.subject.labels, found.checks is not None
    levels = {
        rule.columns[0]: rule for rule in found.rules if rule.is_whole and rule.kind in ("constant", "bound")
    }
    yield Rows(
        "front_roles",
        (
            {"variable": labels[j], "role": role, "checked": is_checked}
            | {"value": levels[j].coefficients[0] if j in levels else None}
            | {"kept": found.rules[levels[j]] if j in levels else found.pinned.get(j)}
            for j, role in found.roles.items()
        ),
    )
    yield Rows(
        "rules",
        (
            {"kind": rule.kind, "variables": names_in(rule, inputs), "coefficients": rule.coefficients}
            | {"holds_from": rule.holds[0], "holds_to": rule.holds[1], "whole": rule.is_whole}
            | {"checked": kept is not None or found.is_polished, "kept": kept, "stated": rule in found.stated}
            for rule, kept in found.rules.items()
        ),
    )
    joint = inputs.result(front_topic.TOPIC).joint
    stations = joint.only(evenly(joint.values, STATIONS))
    drawn = [rule for rule in found.rules if rule in found.stated and rule.kind != "constraint"]
    order = {"trades": 0, None: 1, "fixed": 2, "free": 3}
    varying = np.flatnonzero(inputs.summaries.width > 0).tolist()
    rows = []
    for j in sorted(varying, key=lambda j: order[found.roles.get(j)])[:MOST_DRAWN]:
        ruled = np.full(len(stations), np.nan)
        for rule in (rule for rule in drawn if rule.columns[0] == j):
            ruled = np.where(rule.covers(stations) & np.isnan(ruled), rule.predicted(stations), ruled)
        columns = zip(stations.values[:, 0].tolist(), stations.x[:, j].tolist(), ruled.tolist(), strict=True)
        rows += [
            {"variable": labels[j], "objective": at, "value": value, "ruled": rule}
            for at, value, rule in columns
        ]
    yield Rows("along_front", rows)
