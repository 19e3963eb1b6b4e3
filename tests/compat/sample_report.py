"""One small seeded report in which every topic has something to say."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
from support import ROOT, run_here

import reportgen
from reportgen.api import Explanation
from reportgen.core.runs import Recording, Run
from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import Variable
from reportgen.pipeline.importing import Import
from reportgen.store.folder import Folder

SAMPLE = Path(__file__).parent / "sample"
FIXTURES = ROOT / "tests" / "fixtures" / "logs"
STUDIES = ("paper", "long_runs", "short_runs")  # the last stays listed, which its grid needs
# Solvers stop, and budgets run out, where the last digits decide. So every x86-64 processor uses AVX2's.
SAME_ARITHMETIC = {"OPENBLAS_CORETYPE": "Haswell", "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR"}
LOGS = {"plateau_study": False, "best_of_generation": None, "optuna_accuracy": True}


def write_search_log(path):
    """Its column heat is a result, not a setting."""
    generator, rows = np.random.default_rng(1), []
    x = generator.random((20, 4))
    for generation in range(10):
        score = 8 * (x[:, 0] - x[:, 1]) ** 2 + x[:, 2]
        rows += [np.column_stack([np.full(len(x), generation), x, 3 * x[:, 0] + x[:, 1] * x[:, 3], score])]
        x = np.clip(x[np.argsort(score)[:10]].repeat(2, axis=0) + generator.normal(0, 0.15, x.shape), 0, 1)
    np.savetxt(path, np.vstack(rows), "%.6g", ",", header="generation,a,b,c,d,heat,fitness", comments="")


def write_sweep_log(path):
    """a and b matter together, c is best at its edge, and nothing tells the direction."""
    x = np.random.default_rng(2).random((120, 3)) + np.array([0, 0, 2])
    score = (x[:, 0] + x[:, 1] - 1) ** 2 + 0.4 * x[:, 2]
    np.savetxt(path, np.column_stack([x, score]), "%.6g", ",", header="a,b,c,fitness", comments="")


def write_epochs_log(path):
    """A row for each trial and epoch. A lenient rule prunes the trials whose rate is far off."""
    lines = ["trial,epoch,rate,decay,loss,state"]
    for trial, (rate, decay) in enumerate(np.random.default_rng(5).random((30, 2))):
        state, epochs = ("pruned", 4) if rate > 0.8 else ("complete", 12)
        losses = (rate + 0.1 * decay + 0.7**epoch for epoch in range(epochs))
        lines += [f"{trial},{n},{rate:.4f},{decay:.4f},{loss:.5f},{state}" for n, loss in enumerate(losses)]
    path.write_text("\n".join(lines) + "\n")


def explain_with_noisy_objective(out):
    generator = np.random.default_rng(4)

    def loss(x):
        return (x**2) @ [3, 1] + generator.normal(0, 0.05, x.shape[:-1])

    x = generator.uniform(-1, 1, (40, 2))
    reportgen.explain(x, loss(x), objective=loss, maximise=False, problem="raced", out=out)


def explain_two_studies(out, sources):
    """The second searches only near the optimum."""
    generator = np.random.default_rng(6)
    for name, reach in {"wide": 5, "narrow": 0.5}.items():
        x, path = generator.uniform(-reach, reach, (30, 2)), sources / f"{name}.csv"
        rows = np.column_stack([np.arange(30), x, (x**2).sum(axis=1)])
        np.savetxt(path, rows, "%.6g", ",", header="trial,tilt,feed,loss", comments="")
        reportgen.explain(path, algorithm=name, problem="two studies", out=out)


def explain_front_with_a_gap(out, sources):
    size = np.linspace(0, 1, 40)
    stages, path = 1 + (size > 0.6), sources / "stages.csv"
    rows = np.column_stack([size, stages, size + stages, (1 - size) ** 2])
    np.savetxt(path, rows, "%.6g", ",", header="size,stages,cost,wear", comments="")
    names = {"objectives": ["cost:min", "wear:min"], "variables": ["size", "stages"]}
    reportgen.explain(path, **names, data="final_set", out=out)


def curve_and_final_set():
    steps, x = np.arange(30), np.random.default_rng(3).uniform([4.9, 1], [5.1, 9], (30, 2))
    curve = Run(1, steps, np.empty((30, 0)), 2 + 0.7**steps)
    members = Run(1, 0 * steps, x, 3 + (x[:, 0] - 5) ** 2)
    return [
        Recording("optimiser", "curve", (), (curve,), coverage="best-of-generation", data="curve"),
        Recording("optimiser", "members", (Variable("a"), Variable("b")), (members,), data="final_set"),
    ]


def make_warehouse(out, scratch):
    """In a process of its own, since NumPy chooses its instructions as it loads."""
    arithmetic = SAME_ARITHMETIC if platform.machine() in ("x86_64", "AMD64") else {}
    environment = os.environ | arithmetic | {"PYTHONPATH": str(ROOT / "tests"), "REPORTGEN_STRICT": "1"}
    subprocess.run([sys.executable, __file__, out, scratch], env=environment, check=True)
    return Folder(out)


def _fill(out, scratch):
    """Without the site, which would otherwise be built again after each study and log."""
    sources = shutil.copytree(SAMPLE, scratch / "sample")
    with mock.patch("reportgen.pipeline.update.build_site"):
        for name in STUDIES:
            *_, outcome = run_here(sources / f"{name}.toml", out)
            assert not outcome.failures, outcome.failures
        for name, maximise in LOGS.items():
            reportgen.explain(FIXTURES / f"{name}.csv", maximise=maximise, out=out)
        for name, write in {"search.csv": write_search_log, "sweep.csv": write_sweep_log}.items():
            write(sources / name)
            reportgen.explain(sources / name, out=out)
        reportgen.explain(sources / "sweep.csv", maximise=False, problem="directed sweep", out=out)
        reportgen.explain(sources / "sweep.csv", maximise=False, results=["c"], problem="results", out=out)
        rows = np.loadtxt(sources / "search.csv", delimiter=",", skiprows=1)
        reportgen.explain(rows[:, 1:-1], rows[:, -1], names=[*"abcd", "heat"], problem="arrays", out=out)
        explain_with_noisy_objective(out)
        explain_two_studies(out, sources)
        explain_front_with_a_gap(out, sources)
        write_epochs_log(sources / "epochs.csv")
        reportgen.explain(sources / "epochs.csv", out=out)
        cases = FIXTURES.parent / "cases"
        reportgen.explain(cases / "noisy_repeats.csv", maximise=True, baseline=2, out=out)
        reportgen.explain(cases / "duplicate_trials.csv", out=out)
        Explanation(curve_and_final_set(), Import(AnalysisSettings(), "by hand", "error"), out)


if __name__ == "__main__":
    _fill(*map(Path, sys.argv[1:]))
