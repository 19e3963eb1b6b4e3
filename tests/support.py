"""Helpers for the tests."""

import re
import subprocess
import sys
import tarfile
import time
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from reportgen.core.runs import Run
from reportgen.core.study import AlgorithmSpec, AnalysisSettings, Pair, ProblemSpec
from reportgen.core.variables import numbered
from reportgen.optimise.engines import optimise, pieces
from reportgen.pipeline.jobs import do_step
from reportgen.pipeline.update import update_study
from reportgen.problems.build import build_objective
from reportgen.problems.own import OwnObjective
from reportgen.store.folder import Folder
from reportgen.study.algorithms import default_options
from reportgen.study.load import load_study
from reportgen.topics import analysis
from reportgen.topics.subject import Subject
from reportgen.warehouse.connection import fetch, open_warehouse

ROOT = Path(__file__).parents[1]
REPORTGEN = [sys.executable, "-m", "reportgen.flows"]
AWKWARD_NAMES = ["</script>", "a|b", "*x*{: id=y}", "{{7*7}}", "../up", "a.b[0]", "größe", "=1+1"]


def cli(*arguments, **options):
    return subprocess.run(
        [*REPORTGEN, *map(str, arguments)], capture_output=True, text=True, timeout=400, **options
    )


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def write_study(folder, text, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / f"{name}.py").write_text(content, encoding="utf-8")
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return folder / "study.toml"


def run_here(study, out):
    """The whole pipeline in this process, without Prefect. Returns what was done, and said."""
    optimised, said = {}, []

    def execute(jobs):
        for job in jobs:
            optimised[job.pair.names] = sum(map(len, job.missing()))
            do_step(job, None)
        return []

    return optimised, said, update_study(load_study(str(study)), Folder(out), execute, said.append)


def query(out, sql):
    with open_warehouse(Folder(out).warehouse) as connection:
        return fetch(connection, sql)


def runs_of(pair, objective=None):
    objective = objective or build_objective(pair.problem)
    return [run for piece in pieces(pair, list(range(pair.runs))) for run in optimise(pair, objective, piece)]


def analyse(subject):
    """Each topic's result by its name, with all the findings and the evaluations that were spent."""
    answers = list(analysis.analyse(subject))
    return SimpleNamespace(
        **{answer.topic.name: answer.result for answer in answers},
        findings=[finding for answer in answers for finding in answer.findings()],
        extra_evaluations=sum(answer.evaluations for answer in answers),
    )


def finding(analysed, topic):
    return next(found for found in analysed.findings if found.topic == topic)


def unpack_fixture(version, folder):
    """An output folder as the release of that format wrote it. Its archive must never be made again."""
    with tarfile.open(ROOT / "tests" / "fixtures" / f"format-{version}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "report"


def analyse_pair(pair):
    objective = build_objective(pair.problem)
    problem = pair.problem
    subject = Subject(
        runs_of(pair, objective),
        pair.runs,
        pair.generations,
        problem.variables,
        problem.maximise,
        True,
        objective,
        True,
    )
    return analyse(subject)


def analyse_function(
    function, dimension, runs=20, generations=25, with_objective=True, kind="de", **settings
):
    """An optimiser on a vectorised function in [-5, 5]."""
    variables = numbered(dimension, "real", -5, 5)
    objective = OwnObjective(function, variables, vectorised=True)
    algorithm = AlgorithmSpec(kind, kind, default_options(kind))
    pair = Pair(algorithm, ProblemSpec("p", "objective", "", variables), runs, generations, 20, 1, "batched")
    subject = Subject(
        runs_of(pair, objective),
        runs,
        generations,
        variables,
        objective=objective if with_objective else None,
        settings=AnalysisSettings(**settings),
    )
    return analyse(subject)


def as_run(populations, fitness=None, **more):
    """A run from a list of populations."""
    x = np.concatenate([np.asarray(population, float) for population in populations])
    generation = np.repeat(np.arange(len(populations)), [len(population) for population in populations])
    return Run(
        0,
        generation,
        x,
        (x**2).sum(axis=1) if fitness is None else np.concatenate(fitness).astype(float),
        **more,
    )


class _Article(HTMLParser):
    def __init__(self):
        super().__init__()
        self.parts, self.inside, self.hidden = [], False, 0

    def handle_starttag(self, tag, attributes):
        self.inside |= tag == "article"
        self.hidden += tag in ("script", "style", "pre")
        if tag in ("p", "li", "tr", "h1", "h2", "summary", "figcaption"):
            self.parts.append("\n")

    def handle_endtag(self, tag):
        self.inside &= tag != "article"
        self.hidden -= tag in ("script", "style", "pre")

    def handle_data(self, data):
        if self.inside and not self.hidden:
            self.parts.append(data.replace("\n", " "))


def page_text(path):
    """What a reader sees, with a line for each paragraph or table row."""
    parser = _Article()
    parser.feed(Path(path).read_text(encoding="utf-8"))
    return re.sub(r" +", " ", "".join(parser.parts))


BLEMISHES = re.compile(
    r"\b(nan|NaN|inf|None(?! of )|null|Undefined)\b|\[\]|\(\s*\)|\*\*|\{[:%]|&#| [,.;:](?:\s|$)"
    r"|[a-z]\.[A-Z][a-z]|\w\((?:the|lower|upper) "
    r"|(?<![\d.,–])\b1 (?:runs|variables|bits|generations|"
    r"problems|algorithms|pairs|evaluations|mixtures|cases)\b"
    r"|(?:Over|In|of|all|All) (?:[2-9]|\d\d+) (?:run|problem|pair)\b(?!')|(?<!of the )[Vv]ariables? "
    r"(?:drove|earned most|shaped the search path most)"
)


def blemishes(site):
    """Signs of a broken sentence on any generated page."""
    pages = [
        path for path in site.rglob("*.html") if path.parent != site or path.stem in ("index", "reproduction")
    ]
    assert pages
    return [
        f"{path.relative_to(site)}: {line[max(0, match.start() - 40) : match.end() + 40]}"
        for path in pages
        for line in page_text(path).splitlines()
        if (match := BLEMISHES.search(line))
    ]
