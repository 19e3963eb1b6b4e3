"""The example's welded beam as two functions, with each limit as a share that is at most 0 where it holds."""

import runpy
from pathlib import Path

import numpy as np

_BEAM = runpy.run_path(str(Path(__file__).parents[1] / "examples/welded_beam/beam.py"))["simulate"]


def beam_cost(x):
    return _BEAM(x)["cost"]


def beam_limits(x):
    out = _BEAM(np.atleast_2d(x))
    shares = [out["shear"] / 13_600, out["bending"] / 30_000, out["deflection"] / 0.25]
    return np.column_stack([np.transpose(shares) - 1, 1 - out["buckling load"] / 6000, out["weld overhang"]])
