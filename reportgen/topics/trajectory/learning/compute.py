"""The features of learning, averaged over the runs, and their rows."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.correlation import Correlation, correlate
from reportgen.numerics.sampling import mean_of_known, spread_over
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView
from reportgen.topics.topic import Grid, Inputs, Rows, Tables
from reportgen.topics.trajectory.learning.curves import MIN_GENERATIONS, Curves, Pace, learning_curves, pace
from reportgen.topics.trajectory.learning.probe import probe
from reportgen.topics.trajectory.learning.structure import Structure, find_structure

STRUCTURE_RUNS = 300
PROBED_REAL_RUNS = 20
LOADING_RUNS = 30
FREQUENCY_GENERATIONS = 60


class Populations(Gatherer):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.drawn = spread_over(subject.length, FREQUENCY_GENERATIONS)
        self.loadings: list[Floats] = []
        self.ends: list[Floats] = []
        self.curves: list[Curves] = []
        self.probes: list[Floats] = []
        self.frequencies: list[Floats] = []

    def add(self, run: RunView) -> None:
        encoding, is_bits = run.encoding, run.encoding.is_binary.all()
        self.loadings.append(encoding.signed(run.projection.components[0]))
        if len(self.ends) < STRUCTURE_RUNS:
            self.ends.append(encoding.total(run.centres(-1)))
        if not self.subject.has_populations:
            return
        self.curves.append(learning_curves(run.timeline, run.projection, encoding))
        is_probed = is_bits or len(self.curves) <= PROBED_REAL_RUNS
        if is_probed and (found := probe(run.timeline, encoding)) is not None:
            self.probes.append(found)
        if is_bits:
            self.frequencies.append(np.clip(run.centres(self.drawn), 0, 1))


@dataclass(frozen=True)
class Learning:
    loadings: Floats  # (runs, variables)
    structure: Structure
    curves: Curves | None  # None, like the rest, for a log without populations
    pace: Pace | None
    probe: Floats | None  # (variables,)
    correlations: Mapping[str, Correlation]


def compute(inputs: Inputs) -> Learning:
    gathered, encoding, width = inputs.gathered(Populations), inputs.subject.encoding, inputs.summaries.width
    loadings = np.array(gathered.loadings)
    shares = np.array(gathered.ends) / np.where(width > 0, width, np.inf) * ~encoding.is_choice
    structure = find_structure(shares, bool(encoding.is_binary.all()))
    if not gathered.curves:
        return Learning(loadings, structure, None, None, None, {})
    curves = Curves(*mean_of_known(np.array(gathered.curves)))
    is_long = inputs.subject.length >= MIN_GENERATIONS
    probed = np.array(gathered.probes).mean(axis=0) if gathered.probes else None
    # Generation 0 is compared with itself, so it is no evidence.
    found = {
        "global_vs_origin_angle": correlate(curves.global_gain[1:], curves.origin_angle[1:]),
        "local_vs_step_angle": correlate(curves.local_gain[1:], curves.step_angle[1:]),
        "loadings_vs_surrogate": None if probed is None else correlate(loadings.mean(axis=0), probed),
    }
    return Learning(
        loadings,
        structure,
        curves,
        pace(curves, bool(encoding.is_discrete.mean() >= 0.5)) if is_long else None,
        probed,
        {name: value for name, value in found.items() if value},
    )


def tables(learning: Learning, inputs: Inputs) -> Tables:
    subject, gathered, labels = inputs.subject, inputs.gathered(Populations), inputs.subject.labels
    probed = np.nan if learning.probe is None else learning.probe
    yield Grid("loadings", {"variable": labels, "loading": learning.loadings.mean(axis=0), "probe": probed})
    numbers = np.array([[run.facts.number] for run in inputs.summaries.runs[:LOADING_RUNS]], np.int64)
    yield Grid(
        "run_loadings", {"run": numbers, "variable": labels, "loading": learning.loadings[:LOADING_RUNS]}
    )
    yield Rows(
        "variable_groups",
        (
            {"position": n, "variables": subject.names(g.members), "opposed": subject.names(g.opposed)}
            | {"correlation": g.correlation}
            for n, g in enumerate(learning.structure.groups, 1)
        ),
    )
    yield Rows("correlations", ({"features": k} | asdict(v) for k, v in learning.correlations.items()))
    if learning.curves:
        stored = {name: curve for name, curve in learning.curves._asdict().items() if name != "spread"}
        yield Grid("learning", {"generation": np.arange(subject.length), **stored})
    if gathered.frequencies:
        yield Grid(
            "frequencies",
            {
                "generation": gathered.drawn[:, None],
                "variable": labels,
                "frequency": np.mean(gathered.frequencies, axis=0),
                "first_run": gathered.frequencies[0],
            },
        )
