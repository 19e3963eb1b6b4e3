"""A label names one design, or is absent."""

import re

import numpy as np
import pandas as pd
from support import page_text

import reportgen


def test_a_generations_count_of_evaluations_names_no_design(tmp_path):
    generator, generation = np.random.default_rng(0), np.repeat(np.arange(8), 10)
    a, b = generator.normal(size=(2, 80)) / (1 + generation)
    frame = pd.DataFrame({"generation": generation, "evaluations": 10 * (generation + 1), "a": a, "b": b})

    def noisy(x):
        return x[0] ** 2 + x[1] ** 2 + generator.normal(0, 0.1)

    frame["loss"] = list(map(noisy, zip(a, b, strict=True)))
    reportgen.explain(frame, objective=noisy, maximise=False, out=tmp_path)
    text = page_text(tmp_path / "site/index.html")
    assert "The recommended settings average" in text and re.search(r"Rank\s+Standing", text)
    assert not re.search(r"trials? \d|Trial\b", text)
