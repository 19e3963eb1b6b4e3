"""The best design as built, and a robust one: by the objective where it can be had, else from the log."""

from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.local import Values
from reportgen.numerics.reliability import Reliability, score
from reportgen.topics.attribution import credit
from reportgen.topics.fronts import front
from reportgen.topics.solution import candidates, settling
from reportgen.topics.solution.robustness import logged, what_if
from reportgen.topics.solution.robustness.bench import MANY_DRAWS, MOST_AXES, Bench
from reportgen.topics.solution.robustness.findings import AsBuilt, Built, Kind, Reason
from reportgen.topics.solution.robustness.search import finished, judged, printing_loss, rivals, searched
from reportgen.topics.solution.robustness.space import SAFETY, DesignSpace
from reportgen.topics.topic import Inputs, has_solution

MOST_EVALUATIONS = 40_000
LEAST_DRAWS = 15
BEST_SHARE, ROBUST_SHARE = 0.2, 0.3  # of the evaluations, for each design's draws
MOST_CORRECTIONS = 2


def applies(inputs: Inputs) -> bool:
    return inputs.subject.is_varied and has_solution(inputs) and not inputs.subject.direction_assumed


def compute(inputs: Inputs) -> AsBuilt:
    x, meter = _best_design(inputs), inputs.meter
    space = DesignSpace(inputs, x)
    blank = AsBuilt(kind="unknown", wanted=space.wanted, blames=what_if.blames(space), reason="functions")
    if not len(space.variation.varied):
        return replace(blank, reason="blank")
    if meter and _has_functions(inputs):
        if (found := _by_functions(inputs, space, x, blank)).best:
            return found
        blank = found
    return blank if inputs.subject.objectives else _by_log(inputs, space, x, blank)


def _best_design(inputs: Inputs) -> Floats:
    """The one that the page gives to copy."""
    if inputs.subject.objectives:
        found = inputs.result(front.TOPIC)
        design = next((each for each in found.designs if each.role == "knee"), found.designs[0])
        return np.asarray(found.joint.x[design.row] if design.printed is None else design.printed, np.float64)
    settled, chosen = inputs.result(settling.TOPIC), inputs.result(candidates.TOPIC)
    if chosen and chosen.noisy:
        x = chosen.designs.x[chosen.recommended]
        if not np.array_equal(x, settled.best_x, equal_nan=True):
            return np.asarray(x)
    return settled.printed.x if settled.printed else settled.best_x


def _is_rounded(inputs: Inputs, x: Floats) -> bool:
    settled = inputs.result(settling.TOPIC)
    is_printed = settled and settled.printed and np.array_equal(x, settled.printed.x, equal_nan=True)
    return bool(is_printed and not np.array_equal(x, settled.best_x, equal_nan=True))


def _has_functions(inputs: Inputs) -> bool:
    """They give the recorded values again, but for noise."""
    credited = inputs.result(credit.TOPIC)
    return not credited or credited.whole.verdict.reason != "mismatch"


def _values(inputs: Inputs) -> tuple[Values, float]:
    """The cost and the constraints, and the sign that turns that cost into the fitness."""
    meter, goals = inputs.meter, inputs.subject.objectives
    assert meter
    if goals:
        return lambda x: np.delete(meter.values(x), range(1, len(goals)), axis=1), 1.0
    return meter.values, inputs.subject.sign


def _by_functions(inputs: Inputs, space: DesignSpace, x: Floats, blank: AsBuilt) -> AsBuilt:
    meter, (values, sign) = inputs.meter, _values(inputs)
    assert meter
    if meter.left < LEAST_DRAWS + 1:
        return replace(blank, reason="budget")
    drawn = values(x[None])[0]
    if inputs.summaries.is_constrained and not meter.sees_constraints:
        return blank
    if np.isnan(drawn).any():
        return replace(blank, reason="failures")
    noise = np.zeros(len(drawn))
    if settled := inputs.result(settling.TOPIC):
        measured = [settled.noise, *settled.constraint_noise]
        noise = np.array(measured) if len(measured) == len(noise) else noise
    budget = int(min(meter.left, MOST_EVALUATIONS))
    bench = Bench(values, space, budget, noise, sign)
    # A model may need up to three times its usual calls, where some fail.
    can_model = 3 * bench.model_size + LEAST_DRAWS <= budget
    local = bench.model(x) if can_model else None
    drawn = local.model.value if local else drawn
    can_search = (
        local and not inputs.subject.objectives and bench.left >= 3 * bench.model_size + 2 * LEAST_DRAWS
    )
    draws = max(LEAST_DRAWS, int(BEST_SHARE * budget)) if can_search else min(bench.left, 10 * MANY_DRAWS)
    best = bench.tried(x, drawn, local, draws)
    found = replace(
        blank,
        kind=_kind_of_best(best, space.wanted),
        blames=what_if.blames(space, local.shares(x) if local else None),
        limits=inputs.subject.limit_names(len(drawn) - 1),
        best=best,
        reason=None,
        is_noisy=bool(noise.any()),
        is_rounded=_is_rounded(inputs, x),
    )
    if found.kind != "counted":
        return found
    if not (local and can_search):
        reason: Reason = "failures" if can_model and not local else "budget"
        reason = "size" if len(space.axes) > MOST_AXES else reason
        return replace(found, reason="front" if inputs.subject.objectives else reason)
    return _with_robust(found, bench, local, rivals(inputs, space, x), int(ROBUST_SHARE * budget), sign)


def _kind_of_best(best: Built, wanted: float) -> Kind:
    if not best.values and not best.failed:
        return "no_limits"
    return "passes" if best.pass_rate >= wanted else "counted"


def _with_robust(
    found: AsBuilt, bench: Bench, local: Reliability, starts: list[Floats], draws: int, sign: float
) -> AsBuilt:
    space, best_cost = bench.space, float(local.model.value[0])
    finishing = 3 * bench.repeats
    local = bench.with_edge(local)
    pilot = draws // 3 if draws >= 2 * MANY_DRAWS else 0
    bench.reserved = min(bench.left, max(draws, LEAST_DRAWS) + MOST_CORRECTIONS * pilot + finishing)
    leader = searched(bench, local, starts)
    bench.reserved, aim = 0, space.aim
    leader, drawn = finished(bench, leader, aim, best_cost)
    # Where real draws show the model to be off, the aim makes up for it. The last draws are always fresh.
    for _ in range(MOST_CORRECTIONS if pilot and not leader.shortfall else 0):
        knew_edge, trial = bench.knows_edge, bench.tried(leader.x, drawn, leader.local, pilot)
        modelled = leader.local.rate(leader.x)
        if bench.knows_edge and not knew_edge:
            leader = replace(leader, local=bench.with_edge(leader.local))
        elif trial.low <= modelled <= trial.high and trial.pass_rate >= space.wanted:
            break
        else:
            correction = score(modelled) - score(min(trial.pass_rate, 1 - 1 / pilot))
            aim = space.aim + float(np.clip(correction, -1, 1))
        leader, drawn = finished(bench, leader, aim, best_cost)
    robust = bench.tried(leader.x, drawn, leader.local, min(bench.left, 2 * draws + LEAST_DRAWS))
    return _concluded(found, robust, space, leader.local, leader.x, sign)


def _concluded(
    found: AsBuilt, robust: Built, space: DesignSpace, local: Reliability, x: Floats, sign: float
) -> AsBuilt:
    best = found.best
    assert best
    is_modelled = score(local.rate(x)) >= space.aim - 2 * SAFETY
    is_confirmed = robust.high >= space.wanted and (is_modelled or robust.pass_rate >= space.wanted)
    # Only a model that the draws bear out can say what is out of reach.
    is_sound = robust.low - 0.02 <= local.rate(x) <= robust.high + 0.02
    kind: Kind = "robust" if is_confirmed else "unreachable" if is_sound and not is_modelled else "short"
    found = replace(found, kind=kind, robust=robust, loss=sign * (robust.fitness - best.fitness))
    if kind == "short":
        return found if robust.low > best.high else replace(found, robust=None, loss=None)
    return replace(
        found,
        blames=what_if.halved(found.blames, space, local, x, is_confirmed) if is_sound else found.blames,
        trade=what_if.trade(space, local, x, sign) if is_sound else (),
        tightening=None if is_confirmed else what_if.tightening(space, local, x),
    )


def _by_log(inputs: Inputs, space: DesignSpace, x: Floats, blank: AsBuilt) -> AsBuilt:
    if not (fitted := logged.trusted(inputs, space, x)):
        return blank
    sign, local = inputs.subject.sign, fitted[1]
    best = logged.modelled(*fitted, x, sign)
    found = replace(
        blank,
        kind=_kind_of_best(best, space.wanted),
        blames=what_if.blames(space, local.shares(x)),
        limits=inputs.subject.limit_names(len(best.values)),
        best=replace(best, fitness=sign * inputs.summaries.best.best_cost[-1]),
        reason=None,
    )
    if found.kind != "counted":
        return found
    # The second model is of the rows around the first one's design, and must earn trust there.
    near = local.cheapest(x, space.aim, space.around(x, 1))
    if not (again := logged.trusted(inputs, space, near)):
        return replace(found, reason="far")
    fit, there = again
    box = space.around(near, 1)
    moved = there.cheapest(near, space.aim, box)
    moved = there.printable(moved, box, printing_loss(there.cost(moved), local.cost(x)))
    if judged(moved, there, space.aim).shortfall or logged.doubt(fit, there, moved) > logged.TRUSTED:
        return replace(found, reason="far")
    return _concluded(found, logged.modelled(fit, there, moved, sign), space, there, moved, sign)
