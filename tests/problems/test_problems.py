import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import ROOT, write_study

from reportgen.core.errors import ObjectiveError
from reportgen.problems.bbob import BbobTorch, OfficialBbob
from reportgen.problems.bbob_instances import made_by_bbobtorch
from reportgen.problems.bits import BitProblem
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study

AUTHORS_ROWS = ROOT.parent / "shared" / "published" / "bbob_f3_sample_rows.csv"


@pytest.mark.skipif(not AUTHORS_ROWS.exists(), reason="the authors' sample rows are not beside the checkout")
def test_f3_gives_the_authors_rows():
    rows = np.loadtxt(AUTHORS_ROWS, delimiter=",", skiprows=1)
    np.testing.assert_allclose(BbobTorch(3, 10, 0)(rows[:, 3:]).fitness, rows[:, 2], rtol=2e-6)


def test_making_an_instance_leaves_torchs_generator_alone():
    import torch

    before = torch.get_rng_state()
    assert made_by_bbobtorch(12, 10, 0)["optimum"] == 1000
    assert torch.equal(before, torch.get_rng_state())


def test_the_official_sphere_is_a_sphere():
    import ioh

    centre = ioh.get_problem(1, 1, 3).optimum.x
    sphere = OfficialBbob(1, 3, 1)
    np.testing.assert_allclose(
        sphere(centre + np.array([[0, 0, 0], [1, 2, 0]])).fitness - sphere.optimum, [0, 5], atol=1e-9
    )


@given(arrays(np.uint8, 12, elements=st.integers(0, 1)))
def test_bit_problems_follow_their_definitions(bits):
    ones = [int(bits[start : start + 4].sum()) for start in (0, 4, 8)]
    expected = {
        "checkerboard": sum(int(bits[i] != bits[i - 1]) for i in range(12)),
        "royal-road": sum(4 for u in ones if u == 4),
        "trap5": sum(4 if u == 4 else 3 - u for u in ones),
        "onemax": sum(ones),
    }
    assert {name: BitProblem(name, 12, 4, False)(bits[None]).fitness[0] for name in expected} == expected


def own(tmp_path, source, variables="a = [0, 1], b = [0, 1]", extra="", **files):
    text = f'[[problems]]\nobjective = "own.py:cost"\n{extra}\nvariables = {{ {variables} }}'
    return load_study(str(write_study(tmp_path, text, own=source, **files))).pairs[0].problem


@pytest.mark.parametrize(
    ("source", "extra", "words"),
    [
        ("def cost(x):\n    return 1 / 0", "", "own.py, line 2: the objective failed: ZeroDivisionError"),
        ("\ndef cost(x):\n    return x", "", "own.py, line 2: the objective returned 2 numbers"),
        ("def cost(x):\n    x.sum()", "", "returned None"),
        ("def cost(x):\n    return x.sum()", "vectorised = true", "returned shape ()"),
        ("\nimport no_such_module", "", "own.py, line 2: own.py cannot be imported"),
        ("def costs(x): return 0", "", "Did you mean 'costs'"),
        ("import sys\ndef cost(x): sys.exit(3)", "", "line 2"),
    ],
)
def test_a_faulty_objective_is_reported_with_the_users_line(tmp_path, source, extra, words):
    with pytest.raises(ObjectiveError) as error:
        build_objective(own(tmp_path, source, extra=extra))(np.zeros((3, 2)))
    assert words in str(error.value)


def test_nan_and_infinity_are_failed_evaluations(tmp_path):
    objective = build_objective(own(tmp_path, "import numpy as np\ndef cost(x): return np.log(x[0])"))
    np.testing.assert_array_equal(
        objective(np.array([[1.0, 0], [0, 0], [-1, 0]])).fitness, [0, np.nan, np.nan]
    )


def test_a_choice_arrives_as_its_value(tmp_path):
    source = "def cost(x): return len(x[0]) + x[1] + len(range(x[2]))"
    variables = (
        'm = ["al", "steel"], size = { choices = [10, 200] }, n = { kind = "integer", bounds = [1, 5] }'
    )
    assert build_objective(own(tmp_path, source, variables))(np.array([[1.0, 1, 3]])).fitness == [208]


def test_the_code_travels_with_the_problem(tmp_path):
    problem = own(tmp_path, "from helper import K\ndef cost(x): return K", helper="K = 7")
    for path in tmp_path.glob("*.py"):
        path.unlink()
    assert build_objective(problem)(np.zeros((1, 2))).fitness == [7]
