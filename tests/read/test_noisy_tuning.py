"""The example's promise, against scikit-learn's own refits."""

import re
import runpy
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "noisy_tuning.py"


def test_the_promised_score_agrees_with_refitting_on_fresh_splits(capsys):
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    printed = capsys.readouterr().out.partition("Best seen:")[2]
    seen, promised, low, high, refitted = map(float, re.findall(r"\d\.\d+", printed))
    assert low < refitted < high
    assert abs(promised - refitted) < seen - refitted
