"""Two studies of one objective, whose search spaces differ."""

import itertools

import numpy as np
import optuna
import pytest
from support import query

import reportgen
from reportgen.narrate.pages import answering_page
from reportgen.present.report import Report
from reportgen.store.folder import Folder
from reportgen.topics.comparison.spaces.changes import is_one_objective
from reportgen.topics.comparison.spaces.duel import LEVEL, duel, explores, precedence
from reportgen.warehouse.connection import open_warehouse

WIDE = {"rate": (-5, 5), "decay": (-5, 5), "spare": (0, 1)}


@pytest.fixture
def explained(tmp_path, monkeypatch):
    """The problem's answer, and the algorithms that were compared."""
    monkeypatch.setattr("reportgen.pipeline.update.build_site", lambda *arguments, **options: None)

    def explain(direction, **studies):
        sign = -1 if direction == "maximize" else 1
        for seed, (name, (space, trials)) in enumerate(studies.items()):
            storage = f"sqlite:///{tmp_path / name}.db"
            sampler = optuna.samplers.RandomSampler(seed)
            study = optuna.create_study(study_name=name, direction=direction, sampler=sampler)
            for _ in range(trials):
                trial = study.ask()
                x = {key: trial.suggest_float(key, *ends) for key, ends in space.items()}
                study.tell(trial, sign * sum(value**2 for key, value in x.items() if key != "spare"))
            optuna.create_study(study_name=name, direction=direction, storage=storage).add_trials(
                study.trials
            )
            reportgen.explain(tmp_path / f"{name}.db", algorithm=name, problem="p", out=tmp_path / "out")
        with open_warehouse(Folder(tmp_path / "out").warehouse) as connection:
            page = answering_page(Report(connection))
            assert page.answer.words <= 80 and "not complete" not in page.markdown
            return " ".join(page.answer.plain()), query(tmp_path / "out", "FROM rankings")

    return explain


def test_a_narrowing_that_paid_is_named_and_judged_at_equal_trials(explained):
    narrow = {"rate": (-0.1, 0.1), "decay": (-0.1, 0.1)}
    said, ranked = explained("maximize", wide=(WIDE, 25), later=(narrow, 15))
    assert len(ranked) == 2 and "later did better than wide. In 15 trials each" in said
    assert "Compared with wide, later leaves out spare, and narrows rate and decay." in said
    assert "10 beat all 15 of wide" in said and "use the space of later" in said


def test_narrowing_an_idle_variable_makes_no_clear_difference(explained):
    said, _ = explained("minimize", a=(WIDE | {"spare": (0.25, 0.5)}, 15), b=(WIDE, 15))
    assert "Neither search space" in said and "Compared with b, a narrows spare (0.25 to 0.5)." in said


def test_problems_of_two_sizes_are_not_compared(explained):
    small, large = ({f"x{n}": (-5, 5) for n in range(size)} for size in (2, 3))
    said, ranked = explained("minimize", a=(small, 8), b=(large, 8))
    assert len(ranked) == 1 and "Compared" not in said


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("lr width solver momentum", "lr", True),
        ("lr width beta1 beta2", "lr width beta1", True),
        ("lr width depth solver", "lr width depth dropout", True),
        ("x1 x2", "x1 x2 x3", False),
        ("x y", "x y z", False),
        ("lr width depth", "lr trees", False),
        ("span chord", "lr width depth", False),
        ("", "lr", False),
    ],
)
def test_which_variables_may_be_those_of_one_objective(one, other, expected):
    assert is_one_objective(one.split(), other.split()) == expected
    assert is_one_objective(other.split(), one.split()) == expected


def test_the_p_value_is_that_of_counting_every_order():
    orders = [
        (np.array(own, float), np.setdiff1d(range(10), own)) for own in itertools.combinations(range(10), 4)
    ]
    counts = np.array([(own < other.min()).sum() for own, other in orders])
    for order, count in zip(orders, counts, strict=True):
        assert precedence(*order) == pytest.approx(min(1, 2 * np.mean(counts >= count)))


@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize("trials", [5, 12, 40, 200])
def test_equal_searches_seldom_have_a_winner(trials, is_sorted):
    generator, named = np.random.default_rng(trials), []
    for costs in generator.normal(size=(1000, 2, trials)):
        one, other = np.sort(costs) if is_sorted else costs
        named.append(bool(duel(one, other, True, not is_sorted) or duel(other, one, True, not is_sorted)))
    assert np.mean(named) <= LEVEL


def test_copies_of_one_good_trial_prove_nothing():
    assert duel(np.zeros(40), np.arange(1.0, 41), True) is None


def test_a_late_lead_counts_only_while_the_search_still_explores():
    costs, other = np.linspace(12, 1, 40), np.linspace(30, 6, 40)
    assert duel(costs, other, False) is None and duel(costs, other, True).ahead == (costs < 6).sum()
    x = np.random.default_rng(0).normal(size=(3, 40))
    assert explores(x) and not explores(x * 0.9 ** np.arange(40))
