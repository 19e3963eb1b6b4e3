"""An analysed pair as rows of the warehouse's tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.analyse.findings import choose_findings
from reportgen.analyse.learning import CURVES
from reportgen.analyse.pair import Analysis
from reportgen.analyse.path import component_count
from reportgen.analyse.resampling import Estimate
from reportgen.analyse.summary import mean_of_known, spread_over
from reportgen.core.arrays import Floats
from reportgen.warehouse.arrow import from_grid, from_rows
from reportgen.warehouse.connection import Row

CHART_GENERATIONS = 120
PROGRESS_GENERATIONS = 60
PATH_GENERATIONS = 30
CENTROID_RUNS = 5
LOADING_RUNS = 30

Named = Iterator[tuple[str, pa.Table]]


def pair_tables(
    analysis: Analysis, names: tuple[str, str], provenance: Mapping[str, Any], files: Iterable[Row]
) -> dict[str, pa.Table]:
    rows = _PairRows(analysis, names)
    parts = [rows.identity(provenance, files), rows.runs()]
    if analysis.summaries.runs:
        parts += [
            rows.curves(),
            rows.projection(),
            rows.windows(),
            rows.populations(),
            rows.credit(),
            rows.ends(),
        ]
    return {name: table for part in parts for name, table in part}


def _interval(name: str, estimate: Estimate) -> Row:
    return {name: estimate.value, "low": estimate.low, "high": estimate.high}


def _scores(scores: Floats) -> Row:
    return {f"pc{i + 1}": scores[..., i] for i in range(3)}


def _quantile(costs: Floats, share: float) -> Floats:
    """Over the runs; not finite while an infeasible run takes part in it."""
    ordered, place = np.sort(costs, axis=0), share * (len(costs) - 1)
    below, above = ordered[int(np.floor(place))], ordered[int(np.ceil(place))]
    with np.errstate(invalid="ignore"):
        return np.asarray(below + (place % 1) * (above - below))


class _PairRows:
    def __init__(self, analysis: Analysis, names: tuple[str, str]) -> None:
        self.analysis, self.subject, self.summaries = analysis, analysis.subject, analysis.summaries.runs
        self.pair = {"algorithm": names[0], "problem": names[1]}
        self.sign = -1.0 if self.subject.maximise else 1.0
        self.variables = np.array([variable.name for variable in self.subject.variables], object)
        self.numbers = np.array([run.facts.number for run in self.summaries], np.int64)[:, None]
        self.generations = np.arange(self.subject.length)

    def _rows(self, name: str, rows: Iterable[Row]) -> tuple[str, pa.Table]:
        return name, from_rows(name, rows, **self.pair)

    def _grid(self, name: str, **columns: Any) -> tuple[str, pa.Table]:
        return name, from_grid(name, columns, **self.pair)

    def _names(self, indices: Iterable[int]) -> list[str]:
        return [self.variables[index] for index in indices]

    def identity(self, provenance: Mapping[str, Any], files: Iterable[Row]) -> Named:
        analysis, subject, facts = self.analysis, self.subject, self.analysis.summaries.facts
        row = {
            "dimension": len(subject.variables),
            "maximise": subject.maximise,
            "optimum": subject.objective.optimum if subject.objective else None,
            "runs": subject.count,
            "planned_generations": subject.length,
            "evaluations": sum(run.evaluations for run in facts),
            "failed_evaluations": sum(run.failed for run in facts),
            "extra_evaluations": analysis.extra_evaluations,
            "extra_budget": analysis.budget,
            "tolerance": analysis.tolerance,
            "listed": True,
        }
        yield self._rows("pairs", [row | dict(provenance)])
        yield self._rows("trajectory_files", files)
        yield self._rows(
            "variables",
            (
                {
                    "position": position,
                    "variable": v.name,
                    "kind": v.kind,
                    "lower_bound": v.low,
                    "upper_bound": v.high,
                    "choices": v.choices or None,
                    "log_scaled": v.log,
                    "unit": v.unit,
                }
                for position, v in enumerate(subject.variables, 1)
            ),
        )
        yield self._rows(
            "findings", (vars(f) | {"position": n} for n, f in enumerate(choose_findings(analysis), 1))
        )

    def runs(self) -> Named:
        ending = {number: n for n, group in enumerate(self.analysis.endings, 1) for number in group.runs}
        bests = {
            run.facts.number: {
                "best_fitness": self.sign * run.best_cost[-1],
                "best_x": run.best_x.tolist(),
                "first_feasible": int(np.isfinite(run.best_cost).argmax()),
                "ending": ending[run.facts.number],
            }
            for run in self.summaries
            if run.best_x is not None
        }
        yield self._rows(
            "runs",
            (
                {"run": f.number, "generations": f.generations, "evaluations": f.evaluations}
                | {"failed_evaluations": f.failed, **bests.get(f.number, {})}
                for f in self.analysis.summaries.facts
            ),
        )

    def curves(self) -> Named:
        costs = np.array([run.best_cost for run in self.summaries])
        spent = np.array([run.evaluations for run in self.summaries])
        lower, median, upper = (
            self.sign * _quantile(costs, 0.5 + self.sign * side) for side in (-0.25, 0, 0.25)
        )
        yield self._grid(
            "convergence",
            generation=self.generations,
            evaluations=spent.max(axis=0),
            median=median,
            lower_quartile=lower,
            upper_quartile=upper,
            sampled=np.isin(self.generations, spread_over(self.subject.length, CHART_GENERATIONS)),
        )
        at = spread_over(self.subject.length, PROGRESS_GENERATIONS)
        yield self._grid(
            "progress",
            run=self.numbers,
            generation=at,
            evaluations=spent[:, at].astype(np.int64),
            best_fitness=self.sign * costs[:, at],
        )

    def projection(self) -> Named:
        runs, sample, at = (
            self.summaries,
            self.analysis.summaries.sample,
            spread_over(self.subject.length, PATH_GENERATIONS),
        )
        yield self._rows(
            "centroids",
            (
                {"run": run.facts.number, "generation": generation, "coordinates": position}
                for run in runs[:CENTROID_RUNS]
                for generation, position in zip(at.tolist(), run.positions(at).tolist(), strict=True)
            ),
        )
        moving = [run.ratios for run in runs if run.ratios.any()]
        if not moving or sample is None:
            return
        ratios = np.array(moving).mean(axis=0)
        yield self._grid("explained_variance", component=np.arange(1, len(ratios) + 1), ratio=ratios)
        scores = np.array([run.centroids[at] @ run.components.T for run in runs])
        yield self._grid("paths", run=self.numbers, generation=at, **_scores(scores))
        yield self._grid(
            "cloud",
            run=sample.run,
            position=np.arange(1, len(sample.cost) + 1),
            generation=sample.generation,
            fitness=self.sign * sample.cost,
            **_scores(sample.scores),
        )

    def windows(self) -> Named:
        shapes = self.analysis.shapes
        gaining = [(run.facts.number, run.crossings) for run in self.summaries if run.crossings is not None]
        yield self._rows(
            "windows",
            (
                _interval("generation", s.window.boundary)
                | {
                    "from_threshold": s.window.from_threshold,
                    "threshold": s.window.threshold,
                    "runs": len(gaining),
                }
                | {"first_generation": s.window.first, "last_generation": s.window.last}
                | {"best_component": s.best_component}
                for s in shapes
            ),
        )
        yield self._rows(
            "run_windows",
            (
                {"run": number, "threshold": shape.window.threshold, "generation": int(crossings[index])}
                for number, crossings in gaining
                for index, shape in enumerate(shapes, 1)
            ),
        )
        yield self._rows(
            "contributions",
            (
                {"threshold": s.window.threshold, "component": i, "variable": name}
                | _interval("contribution", value)
                for s in shapes
                for i, values in enumerate(s.contributions, 1)
                for name, value in zip(self.variables, values, strict=True)
            ),
        )
        yield self._rows(
            "leaders",
            (
                {
                    "threshold": s.window.threshold,
                    "component": i,
                    "kind": top.kind,
                    "stability": top.stability,
                }
                | {"variables": self._names(top.members)}
                for s in shapes
                for i, top in enumerate(s.leaders, 1)
            ),
        )

    def populations(self) -> Named:
        analysis, runs = self.analysis, self.summaries
        if analysis.loadings is not None:
            probe = np.nan if analysis.probe is None else analysis.probe
            yield self._grid(
                "loadings", variable=self.variables, loading=analysis.loadings.mean(axis=0), probe=probe
            )
            first = slice(LOADING_RUNS)
            yield self._grid(
                "run_loadings",
                run=self.numbers[first],
                variable=self.variables,
                loading=analysis.loadings[first],
            )
        yield self._rows(
            "variable_groups",
            (
                {"position": n, "variables": self._names(g.members), "opposed": self._names(g.opposed)}
                | {"correlation": g.correlation}
                for n, g in enumerate(analysis.structure.groups if analysis.structure else (), 1)
            ),
        )
        if analysis.learning is None:
            return
        yield self._grid(
            "learning",
            generation=self.generations,
            **dict(zip(CURVES, analysis.learning.T[: len(CURVES)], strict=True)),
        )
        yield self._rows(
            "correlations", ({"features": k} | asdict(v) for k, v in analysis.correlations.items())
        )
        yield from self._alignment()
        if analysis.encoding.is_binary.all():
            at = spread_over(self.subject.length, PROGRESS_GENERATIONS)
            shares = np.clip([run.positions(at) for run in runs], 0, 1)
            yield self._grid(
                "frequencies",
                generation=at[:, None],
                variable=self.variables,
                frequency=shares.mean(axis=0),
                first_run=shares[0],
            )

    def _alignment(self) -> Named:
        runs, totals, count = self.summaries, self.analysis.summaries, component_count(self.summaries)
        overall = mean_of_known(np.array([run.alignment[:, :count] for run in runs]))
        chance = mean_of_known(np.array([run.chance[:count] for run in runs]))
        yield self._grid(
            "alignment",
            generation=self.generations[:, None],
            component=np.arange(1, count + 1),
            all_variables=overall[..., 0],
            top_variables=overall[..., 1],
            chance=chance[:, 0],
            top_chance=chance[:, 1],
        )
        sums, counts = np.asarray(totals.aligned_sum), np.asarray(totals.aligned_count)
        component, variable = np.nonzero(counts)
        yield self._grid(
            "variable_alignment",
            generation=self.generations[:, None],
            component=component + 1,
            variable=self.variables[variable],
            aligned=sums[:, component, variable] / counts[component, variable],
        )
        yield self._rows(
            "overtakings",
            (
                {"component": o.component, "first_generation": o.first, "last_generation": o.last}
                | {"variables": self._names(o.leaders.members)}
                for o in self.analysis.overtakings
            ),
        )

    def credit(self) -> Named:
        verdicts: list[Row] = []
        shares: list[Row] = []
        interplay: list[Row] = []
        for credit in self.analysis.credits:
            span, v = {"from_threshold": credit.from_threshold, "threshold": credit.threshold}, credit.verdict
            verdicts.append(
                span
                | {key: getattr(v, key) for key in ("interaction", "held_out", "reason", "runs", "exact")}
                | {
                    key: getattr(credit, key)
                    for key in ("gain", "method", "evaluations", "infeasible", "model", "model_error")
                }
                | {
                    "verdict": v.kind,
                    "drivers": self._names(v.drivers),
                    "contributors": self._names(v.contributors),
                    "recovered": v.recovered and v.recovered.value,
                    "recovered_low": v.recovered and v.recovered.low,
                    "recovered_high": v.recovered and v.recovered.high,
                    "path_recovered": v.path_recovered and v.path_recovered.value,
                }
            )
            shares += [
                span | {"variable": self.variables[j]} | _interval("share", s) for j, s in enumerate(v.shares)
            ]
            interplay += [
                span
                | {"variable": self.variables[p.first], "other": self.variables[p.second]}
                | _interval("strength", p.strength)
                for p in v.interplay
            ]
        yield self._rows("verdicts", verdicts)
        yield self._rows("credit", shares)
        yield self._rows("interactions", interplay)

    def ends(self) -> Named:
        analysis = self.analysis
        if analysis.best is None or analysis.best.best_x is None:
            return
        settling = []
        for j, (variable, settled) in enumerate(zip(self.subject.variables, analysis.settling, strict=True)):
            row = {key: value for key, value in asdict(settled).items() if key != "direction"}
            row |= {"variable": variable.name, "best_value": analysis.best.best_x[j]}
            row["influence"] = analysis.influence.shares[j] if analysis.influence else None
            if analysis.leeway:
                room = analysis.leeway[j]
                choices = [variable.choices[index] for index in room.choices]
                row |= {"leeway_low": room.low, "leeway_high": room.high, "leeway_choices": choices or None}
            settling.append(row)
        yield self._rows("settling", settling)
        yield self._rows(
            "endings",
            (
                {"ending": n, "runs": len(g.runs), "behind_barrier": g.behind_barrier}
                | {"median_fitness": self.sign * g.median_cost, "best_fitness": self.sign * g.best_cost}
                for n, g in enumerate(analysis.endings, 1)
            ),
        )
        if view := analysis.landscape:
            axes = self.variables[list(view.axes)] if view.axes else np.full(2, None)
            yield self._grid(
                "landscape",
                kind=np.array([view.kind], object),
                position=np.arange(1, len(view.cost) + 1),
                first_variable=axes[:1],
                second_variable=axes[1:],
                first_value=view.first,
                second_value=view.second,
                fitness=self.sign * view.cost,
            )
