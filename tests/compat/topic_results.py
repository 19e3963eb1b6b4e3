"""What each topic stores for a small study and a few logs. Run this file to renew the pins."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))

from support import ROOT, run_here, write_study

import reportgen
from reportgen.core.names import digest
from reportgen.narrate.pair_page import PairPage
from reportgen.pipeline.reading import open_report
from reportgen.store.folder import Folder
from reportgen.topics.registry import TOPICS, schema

PINS = Path(__file__).parent / "pins"
RENEW = "python tests/compat/topic_results.py"
STUDY = """runs = 10\ngenerations = 15\npopulation = 12
[[problems]]\nsuite = "bbobtorch"\nfunctions = [2, 10]\ndimension = 5
[[problems]]\nsuite = "bits"\nfunctions = ["trap5"]\nlength = 10
[[problems]]\nname = "limited"\nobjective = "own.py:cost"\nconstraints = "own.py:limit"\nvectorised = true
variables = { a = [-9, 2], b = [-1, 2], c = [0, 1] }
[[algorithms]]\nkind = "de"
[[algorithms]]\nkind = "pso"
[[algorithms]]\nkind = "bit-ga"
[[algorithms]]\nkind = "bit-ga"\nselection = "tour5"
"""
SOURCE = "def cost(x): return x ** 2 @ [1, 3, 0]\ndef limit(x): return 1 - x[:, 0]"
LOGS = {"plateau_study": False, "best_of_generation": None, "optuna_accuracy": True}
FILLED = {
    (table, column) for t in TOPICS for table, own in getattr(t, "fills", {}).items() for column in own[1:]
}
# The SVR stops within 1e-3 of its optimum, at a point that the processor's rounding of the fitness decides.
PROBE, PROBE_PRECISION = ("loadings", "probe"), 1e-3


def make_report(folder):
    run_here(write_study(folder, STUDY, own=SOURCE), folder / "out")
    for name, maximise in LOGS.items():
        path = ROOT / "tests" / "fixtures" / "logs" / f"{name}.csv"
        reportgen.explain(path, maximise=maximise, out=folder / "out")
    return Folder(folder / "out")


def _leaves(value):
    if isinstance(value, dict | list):
        for item in sorted(value.items()) if isinstance(value, dict) else value:
            yield from _leaves(list(item) if isinstance(item, tuple) else item)
    else:
        yield value


def _fingerprint(rows):
    """A digest of all that is not a fraction, and sums of the fractions, whose last digits may vary."""
    leaves = list(_leaves(rows))
    numbers = np.arcsinh([leaf for leaf in leaves if isinstance(leaf, float)])
    sums = [np.abs(numbers).sum(), np.abs(numbers) @ (np.arange(len(numbers)) % 7), np.abs(numbers + 1).sum()]
    return [
        digest([leaf for leaf in leaves if not isinstance(leaf, float)]),
        *(float(f"{s:.9g}") for s in sums),
    ]


def _queries(topic):
    for name, table in topic.schema.items():
        columns = ", ".join(f'"{c.name}"' for c in table.columns if (name, c.name) not in {*FILLED, PROBE})
        if name != "changes":
            yield name, f"SELECT {columns} FROM {name} ORDER BY ALL"
        if name == "loadings":
            yield "probe", "SELECT probe FROM loadings ORDER BY algorithm, problem, variable"
    for name, columns in getattr(topic, "fills", {}).items():
        yield name, f"SELECT {', '.join(columns)} FROM {name} ORDER BY algorithm, problem, {columns[0]}"
    for kind in topic.finding_types:
        yield (
            f"{kind.topic} findings",
            (
                "SELECT * EXCLUDE (position) FROM (FROM findings UNION ALL BY NAME FROM problem_findings) "
                f"WHERE topic = '{kind.topic}' ORDER BY problem, algorithm, position"
            ),
        )


def observe(folder):
    with open_report(folder) as report:
        topics = {
            topic.name: {"version": topic.version}
            | {k: _fingerprint(report.rows(q)) for k, q in _queries(topic)}
            for topic in TOPICS
        }
        openings = {" on ".join(names): PairPage(report, names).answer() for names in report.pairs}
    names = {name: [f"{c.name} {c.type}" for c in table.columns] for name, table in schema().items()}
    return {"topics": topics, "openings": openings, "sql_names": names}


def read_pin(name):
    return json.loads((PINS / f"{name}.json").read_text(encoding="utf-8"))


def changed_without_version(pinned, now):
    def is_same(old, new, precision):
        return old and new and old[0] == new[0] and np.allclose(old[1:], new[1:], rtol=precision)

    return [
        f"{topic}: {key}"
        for topic, old in pinned.items()
        if now[topic]["version"] <= old["version"]
        for key in sorted((old.keys() | now[topic].keys()) - {"version"})
        if not is_same(old.get(key), now[topic].get(key), PROBE_PRECISION if key == "probe" else 1e-5)
    ]


def lost_sql_names(pinned, now):
    """New tables, and new columns at a table's end, break no query."""
    return [name for name, columns in pinned.items() if now.get(name, [])[: len(columns)] != columns]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        seen = observe(make_report(Path(scratch)))
    if faults := changed_without_version(read_pin("topics"), seen["topics"]):
        sys.exit(f"Raise the version of each topic whose results changed: {', '.join(faults)}")
    if faults := lost_sql_names(read_pin("sql_names"), seen["sql_names"]):
        sys.exit(f"Released columns must stay as they are: {', '.join(faults)}")
    for name, pin in seen.items():
        lines = (
            f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in pin.items()
        )
        (PINS / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
