"""A later release, made from this one as a developer would make it."""

import os
import shutil
import subprocess
import sys

from support import ROOT

TOY = """
from dataclasses import dataclass

from reportgen.topics.finding import Finding
from reportgen.topics.topic import PairTopic, Rows


@dataclass(frozen=True, kw_only=True)
class Tally(Finding):
    topic = "tally"

    solutions: int


def compute(inputs):
    if inputs.meter and inputs.meter.left >= 1:
        inputs.meter.cost(inputs.summaries.best.best_x[None])
    return {run.number: len(run.fitness) for run in inputs.subject.runs}


TOPIC = PairTopic(
    package=__name__,
    version=1,
    compute=compute,
    tables=lambda sizes, _: [Rows("tally", ({"run": n, "solutions": s} for n, s in sizes.items()))],
    findings=lambda sizes, inputs: [Tally(kind="counted", solutions=sum(sizes.values()))],
    finding_types=(Tally,),
)
"""
TABLES = '[tally]\n_ = "Solutions by run."\nrun = ""\nsolutions = "BIGINT: How many."\n'
FIGURES = """
import altair as alt

from reportgen.present.chart_context import Drawing
from reportgen.present.style import DATA, template


@template
def _chart():
    return alt.Chart(DATA).mark_bar().encode(x="run:O", y="solutions:Q")


def tally(context):
    return Drawing(_chart(), f"SELECT run, solutions FROM tally WHERE {context.where} ORDER BY run")
"""
WORDING = """{% macro section(page, own) %}
## The tally
The runs hold {{ page.finding("tally").solutions | count("solution") }}.
{% call page.figure(own.tally, "Solutions by run") %}A bar is a run.{% endcall %}
{% endmacro %}
"""


class Release:
    def __init__(self, folder):
        self.folder, self.package = folder, folder / "reportgen"
        shutil.copytree(ROOT / "reportgen", self.package)
        for name in ("flows", "templates", "site_src"):
            shutil.copytree(ROOT / name, self.package / name)
        shutil.copy(ROOT / "mkdocs.yml", self.package / "site_src")

    def edit(self, path, old, new):
        text = (self.package / path).read_text(encoding="utf-8")
        assert text.count(old) == 1
        (self.package / path).write_text(text.replace(old, new), encoding="utf-8")

    def add_toy_topic(self):
        """One folder, one template, and a line each in the registry, the budget and the outline."""
        (self.package / "topics" / "toy").mkdir()
        for name, text in (("__init__.py", TOY), ("tables.toml", TABLES), ("figures.py", FIGURES)):
            (self.package / "topics" / "toy" / name).write_text(text)
        (self.package / "templates" / "topics" / "toy.md.j2").write_text(WORDING)
        self.edit("topics/registry.py", '    "study",\n', '    "study",\n    "toy",\n')
        self.edit("topics/budget.py", "WEIGHTS = {", 'WEIGHTS = {"toy": 0,')
        self.edit("narrate/outline.py", "import Any\n", "import Any\n\nfrom reportgen.topics import toy\n")
        for first in ("Section(credit.TOPIC)", "Section(candidates.TOPIC)", "_CHOOSE"):
            start = f"    sections=[\n        {first},"
            self.edit("narrate/outline.py", start, f"{start} Section(toy.TOPIC),")
        return self

    def python(self, *arguments):
        result = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": os.pathsep.join([str(self.folder), str(ROOT / "tests")])},
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stderr
        return result

    def cli(self, *arguments):
        return self.python("-m", "reportgen.flows", *arguments)

    def run_here(self, study, out):
        script = (
            "import pathlib, sys, support; print(support.run_here(sys.argv[1], pathlib.Path(sys.argv[2]))[0])"
        )
        return self.python("-c", script, study, out).stdout
