import numpy as np
import pytest
import torch

from reportgen.problems import bbob
from reportgen.problems.bbob import BbobTorch, reference

EPSILON = np.finfo(np.float32).eps


def in_double(problem, x):
    given = [p.double() if torch.is_tensor(p) and p.is_floating_point() else p for p in problem._parameters]
    return problem._function(torch.from_numpy(x).double(), *given).numpy()


@pytest.mark.parametrize(("dimension", "instance"), [(2, 3), (10, 0), (40, 1)])
@pytest.mark.parametrize("function", range(1, 25))
def test_agrees_with_bbobtorch_to_single_precision(function, dimension, instance):
    """Rounding alone moves a rugged function, so the yardstick is bbobtorch's own error against doubles."""
    problem, ours = reference(function, dimension, instance), BbobTorch(function, dimension, instance)
    generator, best = np.random.default_rng(function), problem.x_opt.numpy()
    for centre, radius in ((0, 5), (0, 7), (best, 0.3), (best, 1e-3), (best, 0)):
        x = (centre + generator.uniform(-radius, radius, (300, dimension))).astype(np.float32)
        theirs, exact, found = (
            problem(torch.from_numpy(x.copy())).numpy(),
            in_double(problem, x),
            ours(x).fitness,
        )
        is_known = np.isfinite(theirs)
        assert np.isfinite(found).tolist() == is_known.tolist()
        assert np.array_equal(found, found.astype(np.float32), equal_nan=True)
        scale = np.abs(exact) + abs(ours.optimum) + 1
        for share in (0.5, 0.99) if is_known.any() else ():
            own, allowed = (
                np.quantile((np.abs(f - exact) / scale)[is_known], share) for f in (found, theirs)
            )
            assert own <= 3 * allowed + 8 * EPSILON


@pytest.mark.parametrize("function", [3, 7, 21, 24])
def test_a_kept_instance_needs_no_torch_and_a_damaged_one_is_made_again(function, tmp_path, monkeypatch):
    monkeypatch.setattr(bbob, "user_cache_path", lambda name: tmp_path)
    x = np.random.default_rng(0).uniform(-5, 5, (50, 6))

    def values():
        return BbobTorch(function, 6, 2)(x).fitness.tolist()

    fresh = values()
    (kept,) = tmp_path.rglob("*.npz")
    whole = kept.read_bytes()
    flipped = whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]
    for damaged in (b"", whole[: len(whole) // 2], flipped):
        kept.write_bytes(damaged)
        assert values() == fresh
    monkeypatch.setattr(bbob, "reference", None)
    assert values() == fresh
