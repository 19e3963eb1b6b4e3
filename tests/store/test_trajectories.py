import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reportgen.core.runs import Run
from reportgen.store.trajectories import as_stored, read_runs, write_runs


@given(st.integers(0, 10**6), st.sampled_from([np.float32, np.float64, np.uint8]))
def test_a_run_kept_in_memory_is_the_one_that_its_file_gives(tmp_path_factory, seed, kind):
    chance = np.random.default_rng(seed)

    def perhaps(*choices):
        return (None, *choices)[chance.integers(len(choices) + 1)]

    run = Run(
        number=3,
        generation=np.arange(12) // 4,
        x=np.asfortranarray(chance.uniform(0, 9, (12, 3)).astype(kind)),
        fitness=np.where(chance.random(12) < 0.2, np.nan, chance.random(12)).astype(np.float32),
        violation=perhaps(chance.random(12), np.full(12, np.nan)),
        evaluations=perhaps(np.arange(12, dtype=np.int32) * 2),
        failed=2,
        trials=perhaps(np.arange(12)),
        constraints=perhaps(chance.normal(size=(2, 12)).T),
        objectives=perhaps(chance.normal(size=(12, 2)).astype(np.float32)),
    )
    (read,) = read_runs(write_runs(tmp_path_factory.mktemp("runs"), "run", ("A", "P"), [run], {}))
    for name, kept in vars(as_stored(run)).items():
        np.testing.assert_array_equal(kept, getattr(read, name), strict=True, err_msg=name)
        assert not isinstance(kept, np.ndarray) or kept.flags.c_contiguous
