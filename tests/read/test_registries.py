"""A new format or tool is one file and one line."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.core.errors import InputError
from reportgen.core.log_formats import LOG_FORMATS
from reportgen.core.read_options import ReadOptions
from reportgen.read.tools import registry
from reportgen.read.tools.base import Failures, Stated, Tool

TOY_FORMAT = """
import numpy as np

from reportgen.read.formats.base import Format, starts_with
from reportgen.read.logs import Log, Trace


def read(path, options):
    rows = np.loadtxt(path, skiprows=1)
    return [Log(path.name, ("a",), [Trace(rows[:, 1:], rows[:, 0])], path=path)]


FORMAT = Format(lambda path, options: starts_with(path, b"TOY"), read, endings=(".toy",))
"""
USE_TOY = """
import sys
from dataclasses import fields
from pathlib import Path

from reportgen.core.log_formats import LOG_FORMATS
from reportgen.core.read_options import ReadOptions

assert "numpy" not in sys.modules
print(next(field.metadata["help"] for field in fields(ReadOptions) if field.name == "format"))

from reportgen.read.sources import read_paths

for path, form in (("logs", None), ("unmarked.toy", "toy")):
    (recording,) = read_paths([Path(path)], ReadOptions(format=form))
    print(recording.problem, recording.runs[0].fitness, recording.runs[0].x.ravel())
"""


def test_a_toy_format_is_offered_recognised_and_found_in_folders(tmp_path):
    package = shutil.copytree(Path(reportgen.__file__).parent, tmp_path / "reportgen")
    (package / "read/formats/toy.py").write_text(TOY_FORMAT)
    names = package / "core/log_formats.py"
    names.write_text(names.read_text().replace("\n)", '\n    "toy",\n)'))
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/beam.toy").write_text("TOY\n3 7\n2 8\n")
    (tmp_path / "unmarked.toy").write_text("\n5 1\n4 6\n")
    output = subprocess.check_output([sys.executable, "-c", USE_TOY], cwd=tmp_path, text=True)
    offered, *read = output.splitlines()
    assert offered.endswith(", toy")
    assert read == ["beam [3. 2.] [7. 8.]", "unmarked [5. 4.] [1. 6.]"]


def test_an_unknown_format_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=f"Choose from: {', '.join(LOG_FORMATS)}"):
        ReadOptions(format="toy")


TOY_TOOL = Stated(
    fitness=("merit",),
    settings=("in:span",),
    results=("stress",),
    constraints=("excess",),
    order="tick",
    maximise=True,
    bounds={"span": (0, 9)},
    failures=Failures("ending", failed=frozenset({"burst"}), unfinished=frozenset({"queued"})),
)
TRIALS = pd.DataFrame(
    {
        "tick": [3.5, 2.5, 1.5, 0.5],
        "merit": [9, 8, 7, 6],
        "in:span": [4.5, 3.5, 1.5, 2.5],
        "stress": [5, 1, 4, 2],
        "excess": [-1, -1, 0, 2],
        "ending": ["queued", "fine", "burst", "fine"],
    }
)


@pytest.mark.parametrize("settings", [TOY_TOOL.settings, ()])
def test_all_that_a_toy_tool_states_is_honoured(settings, read, monkeypatch):
    tool = Tool(lambda titles: replace(TOY_TOOL, settings=settings), marker=re.compile("^in:"))
    monkeypatch.setattr(registry, "TOOLS", [tool])
    monkeypatch.setattr("reportgen.read.tools.lookup.TOOLS", [tool])
    recording = read(TRIALS)
    (run,) = recording.runs
    assert recording.variables == (reportgen.Variable("span", low=0, high=9),)
    assert (recording.fitness_name, recording.maximise, run.failed) == ("merit", True, 1)
    np.testing.assert_array_equal(run.fitness, [6, np.nan, 8])
    assert run.violation.tolist() == [2, 0, 0]
    # The tool's direction is that of its own fitness, not of one that the user prefers.
    assert not read(TRIALS, fitness="stress", ignore="merit").maximise
