"""COCO, Dakota, IOHprofiler, pycma and STN, and cells that hold several values."""

import shutil
from pathlib import Path

import cma
import ioh
import numpy as np
import pytest

from reportgen.core.errors import InputError

LOGS = Path(__file__).parents[1] / "fixtures" / "logs"
DAKOTA = "%eval_id interface w t mass stress \n" + "".join(
    f"{n}   NO_ID   {1 / n} {n % 3 + 0.5} {9 / n} {n * 7 % 5 + 0.1} \n" for n in range(1, 13)
)


def titles(recording):
    return [variable.name for variable in recording.variables]


def best(recording):
    return min(run.fitness[run.violation == 0].min() for run in recording.runs)


@pytest.mark.parametrize("name", ["coco", "coordinates_in_a_cell.txt"])
def test_four_coordinates(name, read):
    recording = read(LOGS / name)
    assert titles(recording) == ["x1", "x2", "x3", "x4"]
    assert (recording.runs[0].fitness[0], recording.maximise) == (4.098068, False)


def test_coco_constraints_and_instances(read_all):
    first, _ = read_all(LOGS / "coco_constrained")
    assert (first.algorithm, first.problem, first.tool) == ("RS", "bbob-constrained-f1-d2-i1", "COCO")
    assert (first.coverage, best(first)) == ("improvements", 1208.422302)


def test_dakota_responses_are_never_variables(read):
    with pytest.raises(InputError, match=r"Dakota.*--fitness"):
        read(DAKOTA)
    assert titles(read(DAKOTA, fitness="mass")) == ["w", "t"]
    assert titles(read(DAKOTA.replace("mass", "obj_fn"))) == ["w", "t"]


def test_dictionaries(read):
    assert titles(read(LOGS / "params_dict.csv")) == ["span", "depth", "taper", "twist"]


def test_a_damaged_first_dictionary_is_refused(read):
    text = "loss,params\n3,oops\n2,{'a': 1}\n1,{'a': 2}\n"
    with pytest.raises(InputError, match=r"line 2.*not a dictionary"):
        read(text)
    assert titles(read(text.replace("oops", "{'a': 0}"), maximise=False)) == ["a"]


def test_ioh_constraints(read):
    assert best(read(LOGS / "ioh_constrained")) == pytest.approx(4.367305)


@pytest.mark.parametrize("suite", ["BBOB", "SBOX"])
def test_ioh_inverted_or_boxed(suite, tmp_path, read):
    problem = ioh.get_problem(5, 1, 2, getattr(ioh.ProblemClass, suite))
    if suite == "BBOB":
        problem.invert()
    logger = ioh.logger.Analyzer(
        [ioh.logger.trigger.ALWAYS], root=str(tmp_path), algorithm_info='a "b"', store_positions=True
    )
    problem.attach_logger(logger)
    values = [problem(x) for x in np.random.default_rng(0).uniform(-7, 7, (60, 2))]
    optimum = problem.optimum.y
    problem.reset()
    logger.close()
    recording = read(tmp_path)
    assert not recording.maximise
    if suite == "SBOX":
        assert best(recording) == pytest.approx(min(values) - optimum)


def test_ioh_older_layout(tmp_path, read, withstands):
    (tmp_path / "IOHprofiler_f1.info").write_text(
        'suite = "PBO", funcId = 1, DIM = 2, maximization = "T", algId = "EA"\n%\nIOHprofiler_f1.dat, 1:5|2'
    )
    (tmp_path / "IOHprofiler_f1.dat").write_text(
        '"function evaluation" "current f(x)" "x0" "x1"\n1 0 0 0\n3 1 0 1\n5 2 1 1\n'
    )
    recording = read(tmp_path)
    assert (recording.algorithm, recording.maximise, titles(recording)) == ("EA", True, ["x0", "x1"])
    withstands(tmp_path, 3, 0, blows(tmp_path))


@pytest.mark.filterwarnings("ignore:.*moarchiving")
def test_pycma_lagrangian(tmp_path, monkeypatch, read, withstands):
    monkeypatch.chdir(tmp_path)
    options = {"seed": 1, "maxiter": 8, "verb_disp": 0, "verb_filenameprefix": "con/"}
    cma.fmin_con2(cma.ff.sphere, [3, 3], 1, constraints=lambda x: [1 - x[0]], options=options)
    recording = read(tmp_path / "con")
    assert recording.fitness_name == "augmented Lagrangian"
    np.testing.assert_allclose(recording.runs[0].violation, np.maximum(1 - recording.runs[0].x[:, 0], 0))
    logged = np.loadtxt(tmp_path / "con" / "xrecentbest.dat", comments="%")
    withstands(tmp_path / "con", len(logged), logged[0, 4], blows(tmp_path / "con"))


def test_stn_coordinates(tmp_path, read, withstands):
    text = "Run Fitness1 Solution1 Fitness2 Solution2\n1 3 0.5,-1 2 0.2,1\n1 2 0.2,1 1 0.1,0\n"
    assert read(text, maximise=False).runs[0].x.tolist() == [[0.5, -1], [0.2, 1], [0.1, 0]]
    withstands(tmp_path, 3, 3, blows(tmp_path))


def test_powers_of_ten_are_not_bits(read):
    assert read("loss,n\n3,100\n2,1000\n1,10000\n", maximise=False).runs[0].x[-1] == [10000]


def test_two_header_rows_and_the_choice_none(read):
    text = "number,value,params,params\n,,a,b\n0,3,0.1,None\n1,2,0.4,4\n2,1,0.2,8\n"
    recording = read(text, maximise=False)
    assert titles(recording) == ["a", "b"]
    assert "None" in recording.variables[1].choices


def test_a_huge_line_is_refused_by_its_number(read):
    with pytest.raises(InputError, match="line 3 is longer"):
        read("loss,a\n1,2\n" + "7" * 5_000_000 + "\n")


def test_formulas_without_values(frame, tmp_path, read):
    frame.assign(fitness="=1+1").to_excel(tmp_path / "log.xlsx", index=False)
    with pytest.raises(InputError, match=r"row 2.*formula"):
        read(tmp_path / "log.xlsx")


@pytest.mark.parametrize(
    ("name", "rows", "first"),
    [
        ("coco_constrained", 9, 950.6642188),
        ("ioh_constrained", 602, 51.6207493889),
        ("params_dict.csv", 150, 4.54533),
        ("coordinates_in_a_cell.txt", 60, 4.098068),
        ("dakota", 12, 9),
    ],
)
def test_damage_gives_a_result_or_a_message(name, rows, first, tmp_path, withstands):
    if name == "dakota":
        (tmp_path / "dakota.dat").write_text(DAKOTA.replace("mass", "obj_fn"))
    else:
        (shutil.copytree if (LOGS / name).is_dir() else shutil.copy)(LOGS / name, tmp_path / name)
    assert withstands(tmp_path, rows, first, blows(tmp_path))


def blows(folder):
    rng = np.random.default_rng(0)
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        whole = path.read_bytes()
        for at in rng.integers(0, len(whole), 6):
            for rest in (b"", bytes([rng.integers(256)]) + whole[at + 1 :]):
                yield path, whole[:at] + rest
