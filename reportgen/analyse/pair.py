"""Every analysis of one pair, in order."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from reportgen.analyse.credit import SpanCredit, assign_credit, spans
from reportgen.analyse.encoding import Encoding
from reportgen.analyse.endings import Ending, endings
from reportgen.analyse.influence import Influence, influence
from reportgen.analyse.landscape import Landscape, landscape
from reportgen.analyse.learning import MIN_GENERATIONS, Correlation, Pace, correlate, pace
from reportgen.analyse.meter import Meter
from reportgen.analyse.path import Overtaking, WindowShape, overtakings, window_shape
from reportgen.analyse.settling import Leeway, Settling, default_tolerance, leeway, leeway_evaluations, settle
from reportgen.analyse.structure import Structure, find_structure
from reportgen.analyse.summary import RunSummary, Summaries, mean_of_known, summarise
from reportgen.analyse.surrogate import Surrogate
from reportgen.analyse.windows import pair_windows
from reportgen.core.arrays import Bools, Floats
from reportgen.core.objective import Objective
from reportgen.core.runs import Run
from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import Variable

# Raise this when a change alters results: stored pairs are then analysed again from their trajectories.
METHOD_VERSION = 1
MIN_DEFAULT_BUDGET = 20_000
STRUCTURE_RUNS = 300
ABOVE_NOISE = 10  # standard deviations, for a tolerance


@dataclass(frozen=True)
class Subject:
    """What is to be analysed."""

    runs: Iterable[Run]  # can be walked more than once
    count: int
    length: int  # in generations: the planned length, or else the longest run's
    variables: tuple[Variable, ...]
    maximise: bool = False
    has_populations: bool = True
    objective: Objective | None = None
    is_cheap: bool = False  # a benchmark function, whose evaluations need no default cap


@dataclass
class Analysis:
    subject: Subject
    encoding: Encoding
    summaries: Summaries
    shapes: list[WindowShape] = field(default_factory=list)
    credits: list[SpanCredit] = field(default_factory=list)  # the whole run first
    overtakings: list[Overtaking] = field(default_factory=list)
    learning: Floats | None = None
    pace: Pace | None = None
    loadings: Floats | None = None  # (runs, variables)
    probe: Floats | None = None  # (variables,)
    correlations: dict[str, Correlation] = field(default_factory=dict)
    structure: Structure | None = None
    best: RunSummary | None = None
    settling: list[Settling] = field(default_factory=list)
    tolerance: float | None = None
    leeway: list[Leeway] = field(default_factory=list)
    no_leeway: Literal["noise", "constraints", "budget"] | None = None  # though the objective is at hand
    unseen_constraints: bool = False  # the runs had constraints, which the analysis could not evaluate
    influence: Influence | None = None
    matters: Bools | None = None  # the variables that set endings apart
    endings: list[Ending] = field(default_factory=list)
    landscape: Landscape | None = None
    budget: int | None = None
    extra_evaluations: int = 0


def analyse(subject: Subject, settings: AnalysisSettings) -> Analysis:
    encoding = Encoding(subject.variables)
    summaries = summarise(
        subject.runs, subject.count, encoding, subject.maximise, subject.length, settings.thresholds
    )
    result = Analysis(subject, encoding, summaries, budget=settings.extra_evaluations)
    if result.budget is None and subject.objective and not subject.is_cheap:
        result.budget = max(MIN_DEFAULT_BUDGET, sum(run.evaluations for run in summaries.facts))
    meter = Meter(subject.objective, subject.maximise, result.budget) if subject.objective else None
    surrogate = functools.cache(lambda: Surrogate(subject.runs, subject.count, encoding, subject.maximise))

    runs = summaries.runs
    windows = pair_windows([run.crossings for run in runs if run.crossings is not None], settings.thresholds)
    result.shapes = [window_shape(runs, window, encoding) for window in windows]
    path_leaders = {
        (s.window.from_threshold, s.window.threshold): s.leaders[0].members
        for s in result.shapes
        if s.leaders
    }
    result.credits = assign_credit(spans(runs, settings.thresholds), path_leaders, meter, surrogate)
    if runs:
        _describe_populations(result)
    if any(run.best_x is not None for run in runs):
        _describe_ends(result, settings, meter, surrogate)
    result.extra_evaluations = meter.spent if meter else 0
    return result


def _describe_populations(result: Analysis) -> None:
    runs, encoding, summaries = result.summaries.runs, result.encoding, result.summaries
    result.loadings = np.array([encoding.signed(run.components[0]) for run in runs])
    ends = np.array([encoding.total(run.positions(-1)) for run in runs[:STRUCTURE_RUNS]])
    shares = ends / np.where(summaries.width > 0, summaries.width, np.inf) * ~encoding.is_choice
    result.structure = find_structure(shares, bool(encoding.is_binary.all()))
    if not result.subject.has_populations:
        return
    result.overtakings = overtakings(runs, encoding)
    curves = result.learning = mean_of_known(np.array([run.learning for run in runs]))
    result.pace = (
        pace(curves, bool(encoding.is_discrete.mean() >= 0.5)) if len(curves) >= MIN_GENERATIONS else None
    )
    # Generation 0 is compared with itself, so it is no evidence.
    found = {
        "global_vs_origin_angle": correlate(curves[1:, 0], curves[1:, 2]),
        "local_vs_step_angle": correlate(curves[1:, 1], curves[1:, 3]),
    }
    if probes := [run.probe for run in runs if run.probe is not None]:
        result.probe = np.array(probes).mean(axis=0)
        found["loadings_vs_surrogate"] = correlate(result.loadings.mean(axis=0), result.probe)
    result.correlations = {name: value for name, value in found.items() if value}


def _describe_ends(
    result: Analysis, settings: AnalysisSettings, meter: Meter | None, surrogate: Callable[[], Surrogate]
) -> None:
    summaries, encoding, whole = result.summaries, result.encoding, result.credits[0]
    runs = [run for run in summaries.runs if run.best_x is not None]
    best = result.best = min(runs, key=lambda run: run.best_cost[-1])
    assert best.best_x is not None
    result.settling = settle(runs, encoding, summaries.width)
    result.tolerance = default_tolerance(best) if settings.tolerance is None else settings.tolerance
    if whole.verdict.reason in ("noise", "mismatch"):
        meter = None  # its evaluations would say nothing about these runs
    noise = (meter.noise(best.best_x) or 0) if meter else 0
    is_constrained = any(run.constrained for run in summaries.facts)
    result.unseen_constraints = is_constrained and not (meter and meter.sees_constraints)
    if meter and meter.left < leeway_evaluations(encoding):
        result.no_leeway = "budget"
    elif meter:
        _find_leeway(result, settings, meter, noise)
    if meter:
        result.influence = influence(runs, meter.cost, meter.left * 0.7)
    if whole.method == "surrogate" and not result.influence and surrogate().has_enough:
        model = surrogate().overall()
        found = influence(runs, model, np.inf) if model else None
        # Only the objective itself can show that a variable has no effect at all.
        result.influence = found and Influence(found.shares, found.named, (), found.solutions)
    importance = result.influence.shares if result.influence else np.ones(len(best.best_x))
    # A variable with next to no effect drifts, and would set every run apart.
    if result.leeway:
        matters = np.array([not room.is_free for room in result.leeway])
    else:
        matters = importance > (0 if meter and not noise else 0.01) * importance.max()
    if encoding.is_binary.all() or not matters.any() or result.unseen_constraints:
        matters[:] = True
    if result.unseen_constraints:
        meter = None  # what follows would take infeasible ground for feasible
    result.matters = matters
    result.endings = endings(runs, matters, encoding, summaries.width, None if noise else meter)
    result.landscape = landscape(
        best.best_x, np.argsort(-importance, kind="stable"), summaries, encoding, meter
    )


def _find_leeway(result: Analysis, settings: AnalysisSettings, meter: Meter, noise: float) -> None:
    assert result.best and result.best.best_x is not None and result.tolerance is not None
    if result.unseen_constraints:
        result.no_leeway = "constraints"
    elif settings.tolerance is not None and settings.tolerance < ABOVE_NOISE * noise:
        result.no_leeway = "noise"
    else:
        result.tolerance = max(result.tolerance, ABOVE_NOISE * noise)
        low, high = result.summaries.low, result.summaries.high
        result.leeway = leeway(result.best.best_x, result.tolerance, low, high, result.encoding, meter)
