"""The fast forms of the engine's plumbing give what the plain ones do."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reportgen.optimise.operators import repeats, shuffles
from reportgen.optimise.streams import STOCK, Streams, run_seed

SEEDS = st.integers(0, 10**6)


@given(SEEDS, st.booleans())
def test_each_run_gets_its_generators_numbers_in_order(seed, ahead):
    chance = np.random.default_rng(seed)
    streams = Streams.for_runs(seed, "de", range(4), ahead)
    plain = [np.random.Generator(np.random.SFC64(run_seed(seed, "de", run))) for run in range(4)]
    for width in chance.choice([1, 7, 900, STOCK // 2, STOCK + 3], size=12):
        runs = np.flatnonzero(chance.random(4) < 0.7)
        owners = np.repeat(np.arange(len(runs)), chance.integers(3, size=len(runs)))
        for row, run in zip(streams.only(runs).uniform_for(owners, width), runs[owners], strict=True):
            np.testing.assert_array_equal(row, plain[run].random(width))
        np.testing.assert_array_equal(streams.uniform(2, 3), [each.random((2, 3)) for each in plain])
        if not ahead:
            np.testing.assert_array_equal(streams.normal(3), [each.standard_normal(3) for each in plain])


@given(SEEDS, st.integers(1, 300))
def test_shuffles_are_the_draws_order(seed, size):
    draws = np.random.default_rng(seed).random((3, 2, size))
    np.testing.assert_array_equal(shuffles(draws), draws.argsort())


@given(SEEDS, st.integers(1, 60))
def test_repeats_are_those_seen_before_and_not_their_neighbours(seed, size):
    chance = np.random.default_rng(seed)
    values = chance.random(size)
    known, new = chance.choice([*values, *np.nextafter(values, 2)], size=(2, 3, size))
    seen = [[x in [*old, *own[:i]] for i, x in enumerate(own)] for old, own in zip(known, new, strict=True)]
    np.testing.assert_array_equal(repeats(known, new), seen)
