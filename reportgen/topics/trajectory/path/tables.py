"""The projection, the windows and the alignment as rows."""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.sampling import mean_of_known
from reportgen.topics.subject import Subject
from reportgen.topics.topic import Grid, Inputs, Rows, Tables, interval
from reportgen.topics.trajectory.path.gather import Projections
from reportgen.topics.trajectory.path.shapes import SearchPath, component_count


def tables(path: SearchPath, inputs: Inputs) -> Tables:
    subject, gathered = inputs.subject, inputs.gathered(Projections)
    yield from _projection(gathered, subject)
    yield from _windows(path, inputs)
    if subject.has_populations:
        yield from _alignment(gathered, subject)
        yield Rows(
            "overtakings",
            (
                {"component": o.component, "first_generation": o.first, "last_generation": o.last}
                | {"variables": subject.names(o.leaders.members)}
                for o in path.overtakings
            ),
        )


def _scores(scores: Floats) -> dict[str, Floats]:
    return {f"pc{i + 1}": scores[..., i] for i in range(3)}


def _projection(gathered: Projections, subject: Subject) -> Tables:
    runs, cloud, at = gathered.runs, gathered.cloud, gathered.drawn
    yield Rows(
        "centroids",
        (
            {"run": run.number, "generation": generation, "coordinates": position}
            for run, centres in zip(runs, gathered.centres, strict=False)
            for generation, position in zip(at.tolist(), centres.tolist(), strict=True)
        ),
    )
    moving = [run.ratios for run in runs if run.ratios.any()]
    if not moving or cloud is None:
        return
    ratios = np.array(moving).mean(axis=0)
    yield Grid("explained_variance", {"component": np.arange(1, len(ratios) + 1), "ratio": ratios})
    scores = np.array([run.centroids[at] @ run.components.T for run in runs])
    numbers = np.array([[run.number] for run in runs], np.int64)
    yield Grid("paths", {"run": numbers, "generation": at, **_scores(scores)})
    yield Grid(
        "cloud",
        {
            "run": cloud.run,
            "position": np.arange(1, len(cloud.cost) + 1),
            "generation": cloud.generation,
            "fitness": np.nan if subject.space else subject.sign * cloud.cost,
            **_scores(cloud.scores),
        },
    )


def _windows(path: SearchPath, inputs: Inputs) -> Tables:
    subject, shapes = inputs.subject, path.shapes
    gaining = [(r.facts.number, r.crossings) for r in inputs.summaries.runs if r.crossings is not None]
    yield Rows(
        "windows",
        (
            interval("generation", s.window.boundary)
            | {"from_threshold": s.window.from_threshold, "threshold": s.window.threshold}
            | {"first_generation": s.window.first, "last_generation": s.window.last}
            | {"runs": len(gaining), "best_component": s.best_component}
            for s in shapes
        ),
    )
    yield Rows(
        "run_windows",
        (
            {"run": number, "threshold": shape.window.threshold, "generation": int(crossings[index])}
            for number, crossings in gaining
            for index, shape in enumerate(shapes, 1)
        ),
    )
    yield Rows(
        "contributions",
        (
            {"threshold": s.window.threshold, "component": i, "variable": name}
            | interval("contribution", value)
            for s in shapes
            for i, values in enumerate(s.contributions, 1)
            for name, value in zip(subject.labels, values, strict=True)
        ),
    )
    yield Rows(
        "leaders",
        (
            {"threshold": s.window.threshold, "component": i, "kind": top.kind}
            | {"stability": top.stability, "variables": subject.names(top.members)}
            for s in shapes
            for i, top in enumerate(s.leaders, 1)
        ),
    )


def _alignment(gathered: Projections, subject: Subject) -> Tables:
    runs, count = gathered.runs, component_count(gathered.runs)
    generations = np.arange(subject.length)[:, None]
    yield Grid(
        "alignment",
        {
            "generation": generations,
            "component": np.arange(1, count + 1),
            "all_variables": mean_of_known(np.array([run.aligned[:, :count] for run in runs])),
            "top_variables": mean_of_known(np.array([run.top_aligned[:, :count] for run in runs])),
            "chance": mean_of_known(np.array([run.chance[:count] for run in runs])),
            "top_chance": mean_of_known(np.array([run.top_chance[:count] for run in runs])),
        },
    )
    component, variable = np.nonzero(gathered.aligned_count)
    yield Grid(
        "variable_alignment",
        {
            "generation": generations,
            "component": component + 1,
            "variable": subject.labels[variable],
            "aligned": gathered.aligned_sum[:, component, variable]
            / gathered.aligned_count[component, variable],
        },
    )
