import numpy as np
import pytest
import torch

from reportgen.problems import bbob_instances
from reportgen.problems.bbob import BbobTorch
from reportgen.problems.bbob_instances import reference

EPSILON = np.finfo(np.float32).eps


def in_double(problem, x):
    given = [p.double() if torch.is_tensor(p) and p.is_floating_point() else p for p in problem._parameters]
    return problem._function(torch.from_numpy(x).double(), *given).numpy()


@pytest.mark.parametrize(("dimension", "instance"), [(2, 3), (10, 0), (40, 1)])
@pytest.mark.parametrize("function", range(1, 25))
def test_agrees_with_bbobtorch_to_single_precision(function, dimension, instance, monkeypatch):
    """Rounding alone moves a rugged function, so the yardstick is bbobtorch's own error against doubles."""
    monkeypatch.setattr(bbob_instances, "SHIPPED", None)  # both take the rotations as this processor rounds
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
