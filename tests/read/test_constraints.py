import numpy as np
import optuna
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage

from reportgen import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.sources import read_frame


@pytest.fixture
def limited(frame):
    return frame.assign(g1=frame.width - 0.5, g2=-frame.width - 1)


def assert_aligned(recording):
    for run in recording.runs:
        expected = np.column_stack([run.x[:, 0] - 0.5, -run.x[:, 0] - 1])
        np.testing.assert_allclose(run.constraints, expected)
        np.testing.assert_allclose(run.violation, np.maximum(expected, 0).sum(axis=1))


def test_values_stay_with_their_rows_through_sorting_and_dropping(read, limited):
    limited.loc[[4, 40], ["width", "größe"]] = np.nan
    recording = read(limited.sample(frac=1, random_state=0), constraints=["g1", "g2"])
    assert recording.constraint_names == ("g1", "g2")
    assert [len(run.x) for run in recording.runs] == [29, 29]
    assert_aligned(recording)


def test_files_are_matched_by_name(read_all, limited, tmp_path):
    limited = limited.assign(cv=limited[["g1", "g2"]].clip(lower=0).sum(axis=1))
    limited[:30].to_csv(tmp_path / "run3.csv", index=False)
    limited[30:].iloc[:, ::-1].to_csv(tmp_path / "run7.csv", index=False)
    (recording,) = read_all(tmp_path, files="runs", constraint_names=["shear", "sag"])
    assert recording.constraint_names == ("shear", "sag") and len(recording.runs) == 2
    assert_aligned(recording)


def test_a_violation_beside_its_parts_counts_once(read, limited):
    limited["cv"] = limited[["g1", "g2"]].clip(lower=0).sum(axis=1)
    assert_aligned(read(limited, constraints=["g1", "g2"], violation="cv"))


def test_sums_flags_and_other_signs_give_no_single_constraints(read, frame, limited):
    excess = limited[["g1", "g2"]].clip(lower=0)
    total = excess.sum(axis=1)
    for table, options in (
        (frame.assign(cv=total), {}),
        (frame.assign(cv=total), {"constraints": ["cv"]}),
        (frame.assign(feasible=total == 0), {}),
        (frame.join(excess), {"constraints": ["g1", "g2"]}),
        (limited.assign(cv=total, g1=-limited.g1, g2=-limited.g2), {}),
    ):
        recording = read(table, **options)
        assert recording.constraint_names == () and all(run.constraints is None for run in recording.runs)
        np.testing.assert_array_equal(recording.runs[0].violation > 0, total[:30] > 0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"constraints": ["g1", "g2"], "constraint_names": ["a"]}, r"2 constraints \(g1 and g2\).* 1 name"),
        ({"constraint_names": ["a", "b"]}, "Give their columns with --constraints"),
        ({"constraint_names": ["a", "a"]}, "repeated name"),
    ],
)
def test_names_that_do_not_fit(read, limited, options, words):
    with pytest.raises(InputError, match=words):
        read(limited, **options)


def test_dakota(read, limited):
    rows = limited[["width", "fitness", "g1", "g2"]].itertuples()
    lines = [f"{n + 1} NO_ID {' '.join(map(repr, row))}\n" for n, *row in rows]
    recording = read("%eval_id interface w obj_fn nln_ineq_con_1 nln_ineq_con_2\n" + "".join(lines))
    assert recording.constraint_names == ("nln_ineq_con_1", "nln_ineq_con_2")
    assert_aligned(recording)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("source", ["study", "sqlite", "journal", "csv"])
def test_optuna(read, tmp_path, source, named):
    def limits(trial):
        return [trial.params["a"] - 0.5, -trial.params["a"] - 1]

    def objective(trial):
        a = trial.suggest_float("a", -2, 2)
        if trial.number == 3:
            raise optuna.TrialPruned
        for name, value in zip(("high", "low"), limits(trial), strict=True) if named else ():
            trial.set_constraint(name, value)
        return a**2

    path = tmp_path / "study"
    storage = f"sqlite:///{path}" if source == "sqlite" else None
    if source == "journal":
        storage = JournalStorage(JournalFileBackend(str(path)))
    sampler = optuna.samplers.TPESampler(seed=0, **{} if named else {"constraints_func": limits})
    study = optuna.create_study(storage=storage, sampler=sampler)
    study.optimize(objective, n_trials=10)
    if source == "study":
        (recording,) = read_frame(study, ReadOptions())
    else:
        recording = read(study.trials_dataframe() if source == "csv" else path)
    assert recording.constraint_names == (("high", "low") if named else ())
    assert len(recording.runs[0].x) == 9
    assert_aligned(recording)
