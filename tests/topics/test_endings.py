import dataclasses

import numpy as np
import pytest
from common import own_runs
from support import analyse, finding

from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import numbered

KNOWN = {
    "objective": {},
    "records": {"objective": None},
    "budget": {"settings": AnalysisSettings(extra_evaluations=200)},
}


def ending(function, seed, known):
    """Two variables count, and three are idle."""
    subject = own_runs(function, numbered(5, "real", -5, 5), "de", 12, 60, 20, seed)
    return finding(analyse(dataclasses.replace(subject, **KNOWN[known])), "ending")


def bowl(x):
    return ((x[:, [1, 3]] - 1) ** 2).sum(axis=1)


def two_wells(x):
    return (np.abs(x[:, 1]) - 3) ** 2 + (x[:, 3] - 1) ** 2


@pytest.mark.parametrize("known", KNOWN)
def test_idle_variables_do_not_split_the_runs(known):
    found = ending(bowl, 1, known)
    assert (found.kind, found.differing, found.drifting) == ("one_place", (), ("x1", "x3", "x5"))


@pytest.mark.parametrize("known", KNOWN)
def test_two_optima_stay_two_among_idle_variables(known):
    found = ending(two_wells, 1, known)
    assert (found.count, found.differing) == (2, ("x2",))
